package dev.halfkey.server.internal.database;

import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.UnsafeByteOperations;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** The HMAC-SHA256 key by which a server recognises the rows that it wrote. It is never stored. Thread-safe. */
public final class TagKey {
    private static final String ALGORITHM = "HmacSHA256";

    private final SecretKeySpec key;

    /** Making one costs more than a tag does. */
    private final Queue<Mac> idle = new ConcurrentLinkedQueue<>();

    private TagKey(ByteString secret) {
        key = new SecretKeySpec(secret.toByteArray(), ALGORITHM);
    }

    /** Derives the key from a secret of the key file that no rotation changes. */
    public static TagKey derive(ByteString secret) {
        return new TagKey(new TagKey(secret).tag("halfkey row tags"));
    }

    /** Compares two tags in constant time. */
    public static boolean areEqual(ByteString expected, ByteString stored) {
        return MessageDigest.isEqual(expected.toByteArray(), stored.toByteArray());
    }

    /** Returns the 32-byte tag of some values: text, bytes, whole numbers, truth values or null. */
    public ByteString tag(String purpose, @Nullable Object... values) {
        Mac mac = idle.poll();
        if (mac == null) {
            mac = newMac();
        }
        ByteBuffer header = ByteBuffer.allocate(1 + Long.BYTES);
        add(mac, header, purpose);
        for (Object value : values) {
            add(mac, header, value);
        }
        ByteString tag = UnsafeByteOperations.unsafeWrap(mac.doFinal());
        idle.add(mac);
        return tag;
    }

    /** Each value has its type and its length, so that no two lists give the same bytes. */
    private static void add(Mac mac, ByteBuffer header, @Nullable Object value) {
        if (value instanceof String text) {
            add(mac, header, 'T', text.getBytes(StandardCharsets.UTF_8));
        } else if (value instanceof ByteString bytes) {
            add(mac, header, 'B', bytes.toByteArray());
        } else if (value instanceof Long || value instanceof Integer) {
            add(mac, header, 'N', ((Number) value).longValue());
        } else if (value instanceof Boolean flag) {
            add(mac, header, 'F', flag ? 1 : 0);
        } else if (value == null) {
            add(mac, header, '0', 0);
        } else {
            throw new IllegalArgumentException("A tag cannot cover a " + value.getClass());
        }
    }

    private static void add(Mac mac, ByteBuffer header, char type, byte[] bytes) {
        add(mac, header, type, bytes.length);
        mac.update(bytes);
    }

    private static void add(Mac mac, ByteBuffer header, char type, long number) {
        mac.update(header.clear().put((byte) type).putLong(number).flip());
    }

    private Mac newMac() {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(key);
            return mac;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
