package dev.halfkey.internal.zk;

import dev.halfkey.internal.hash.Fields;
import dev.halfkey.internal.hash.Level;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Check;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.MessageDigest;
import java.security.SecureRandom;

/** {@code Com(v) = T("com", id, committer, purpose, v, salt)}, with a salt of 2 kappa bits. */
public final class Commitment {
    private final ByteString digest;
    private final ByteString salt;

    private Commitment(ByteString digest, ByteString salt) {
        this.digest = digest;
        this.salt = salt;
    }

    /** Commits to values, each a field of its own. */
    public static Commitment to(Purpose purpose, SecureRandom random, ByteString... values) {
        byte[] salt = new byte[saltLength(purpose)];
        random.nextBytes(salt);
        return new Commitment(ByteString.copyFrom(hash(purpose, salt, values)), ByteString.copyFrom(salt));
    }

    /** Returns a received commitment, if it has the right length. */
    public static ByteString decode(Group group, ByteString digest) throws Abort {
        return ByteString.copyFrom(
                Decode.bytes(digest, Level.of(group.curve()).hash().length()));
    }

    /** Checks an opening. Without this, the committer could choose its values after seeing its peer's. */
    public static void verify(Purpose purpose, ByteString digest, ByteString salt, Check check, ByteString... values)
            throws Abort {
        byte[] expected = hash(purpose, Decode.bytes(salt, saltLength(purpose)), values);
        check.require(MessageDigest.isEqual(expected, digest.toByteArray()));
    }

    /** Returns what is sent first. */
    public ByteString digest() {
        return digest;
    }

    /** Returns what is sent with the values to open the commitment, and is secret until then. */
    public ByteString salt() {
        return salt;
    }

    private static int saltLength(Purpose purpose) {
        return purpose.run().level().kappa() / 4;
    }

    private static byte[] hash(Purpose purpose, byte[] salt, ByteString... values) {
        Fields fields = purpose.hash("com");
        for (ByteString value : values) {
            fields.add(value);
        }
        return fields.add(salt).digest();
    }
}
