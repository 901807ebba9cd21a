package dev.halfkey.server.internal.store;

import dev.halfkey.Hash;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.shaded.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;

/** The running hash of the audit log that checkpoints sign. It covers what an export shows, and needs no secret. */
public final class AuditHash {
    /** The members of an exported entry, in the order in which they are hashed. */
    public static final List<String> MEMBERS = List.of(
            "id", "time", "client", "key", "action", "outcome", "digest", "path", "detail", "source", "operator");

    static final ByteString EMPTY = ByteString.copyFrom(new byte[32]);

    private AuditHash() {}

    /** Returns the hash after one more entry, which is given as the text of its {@link #MEMBERS}. */
    public static ByteString next(ByteString hash, List<String> entry) {
        MessageDigest digest = Hash.SHA256.newDigest();
        digest.update(hash.toByteArray());
        for (String member : entry) {
            byte[] bytes = member.getBytes(StandardCharsets.UTF_8);
            digest.update(
                    ByteBuffer.allocate(Integer.BYTES).putInt(bytes.length).array());
            digest.update(bytes);
        }
        return ByteString.copyFrom(digest.digest());
    }

    /** Returns the text of a row's {@link #MEMBERS}. */
    public static List<String> members(AuditRow row) {
        return List.of(
                Long.toString(row.getId()),
                Instant.ofEpochMilli(row.getMillis()).toString(),
                row.getClient(),
                row.getKey(),
                row.getAction(),
                row.getOutcome(),
                HexFormat.of().formatHex(row.getDigest().toByteArray()),
                row.getPath(),
                row.getDetail(),
                row.getSource(),
                row.getOperator());
    }
}
