package dev.halfkey.internal.hash;

import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.shaded.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;

/** The input of T or Hq: a tag and then fields. Each is prefixed by its length, so no two inputs look alike. */
public final class Fields {
    private final Group group;
    private final List<ByteBuffer> fields = new ArrayList<>();

    private Fields(Group group) {
        this.group = group;
    }

    /** Starts an input. Every use has its own tag. */
    public static Fields tagged(Group group, String tag) {
        return new Fields(group).add(tag);
    }

    /** Adds bytes, which must not change until the hash is taken. A list of fixed-width items is one field. */
    public Fields add(byte[] field) {
        fields.add(ByteBuffer.wrap(field));
        return this;
    }

    /** Adds bytes as they were sent or received. Never pass a re-encoded protobuf message. */
    public Fields add(ByteString field) {
        fields.add(field.asReadOnlyByteBuffer());
        return this;
    }

    /** Adds UTF-8 text. */
    public Fields add(String field) {
        return add(field.getBytes(StandardCharsets.UTF_8));
    }

    /** Adds an integer as four big-endian bytes. */
    public Fields add(int field) {
        return add(ByteBuffer.allocate(Integer.BYTES).putInt(field).array());
    }

    /** Adds an integer as eight big-endian bytes. */
    public Fields addLong(long field) {
        return add(ByteBuffer.allocate(Long.BYTES).putLong(field).array());
    }

    /** Adds a compressed point. */
    public Fields add(Point field) {
        return add(field.encode());
    }

    /** Adds a scalar at fixed width. */
    public Fields add(Scalar field) {
        return add(field.encode());
    }

    /** Returns T of the fields. */
    public byte[] digest() {
        return start(fields.size()).digest();
    }

    /** Starts T of the fields and one more, whose bytes the caller feeds in as they are made: exactly this many. */
    public MessageDigest withLastField(int length) {
        MessageDigest digest = start(fields.size() + 1);
        digest.update(ByteBuffer.allocate(Integer.BYTES).putInt(length).array());
        return digest;
    }

    private MessageDigest start(int count) {
        MessageDigest digest = Level.of(group.curve()).hash().newDigest();
        ByteBuffer length = ByteBuffer.allocate(Integer.BYTES);
        digest.update(length.putInt(0, count).array());
        for (ByteBuffer field : fields) {
            digest.update(length.putInt(0, field.remaining()).array());
            digest.update(field.duplicate());
        }
        return digest;
    }

    /** Returns the bytes that {@link #digest} hashes, for a loop that alters the last fields in place. */
    public byte[] preimage() {
        int size = Integer.BYTES;
        for (ByteBuffer field : fields) {
            size += Integer.BYTES + field.remaining();
        }
        ByteBuffer out = ByteBuffer.allocate(size).putInt(fields.size());
        fields.forEach(field -> out.putInt(field.remaining()).put(field.duplicate()));
        return out.array();
    }

    /** Returns F, keyed by T of the fields. */
    public Expander toExpander() {
        return new Expander(Level.of(group.curve()).hash().newDigest(), digest());
    }

    /** Returns Hq of the fields. */
    public Scalar toScalar() {
        return group.reduce(toExpander().expand(0, new byte[0], group.scalarLength() + Level.REDUCTION_MARGIN));
    }
}
