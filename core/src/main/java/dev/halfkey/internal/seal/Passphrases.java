package dev.halfkey.internal.seal;

import dev.halfkey.proto.store.Argon2id;
import dev.halfkey.shaded.protobuf.ByteString;
import java.nio.CharBuffer;
import java.security.SecureRandom;
import java.text.Normalizer;
import java.util.Arrays;
import org.bouncycastle.crypto.generators.Argon2BytesGenerator;
import org.bouncycastle.crypto.params.Argon2Parameters;

/** Turns a passphrase into a key with Argon2id (RFC 9106). Files name their own cost, so it can rise later. */
final class Passphrases {
    /** 46 MiB and one pass, as OWASP advises. Each cold command pays this once. */
    private static final int MEMORY_KIB = 46 * 1024;

    private static final int SALT_BYTES = 16;
    private static final int MAX_MEMORY_KIB = 256 * 1024;
    private static final int MAX_PASSES = 8;
    private static final int MAX_LANES = 16;

    private Passphrases() {}

    static Argon2id freshParameters(SecureRandom random) {
        byte[] salt = new byte[SALT_BYTES];
        random.nextBytes(salt);
        return Argon2id.newBuilder()
                .setSalt(ByteString.copyFrom(salt))
                .setMemoryKib(MEMORY_KIB)
                .setPasses(1)
                .setLanes(1)
                .build();
    }

    /** Parameters are read before anything is authenticated, so a file must not be able to demand endless work. */
    static boolean isBounded(Argon2id kdf) {
        return kdf.getSalt().size() == SALT_BYTES
                && within(kdf.getMemoryKib(), MAX_MEMORY_KIB)
                && within(kdf.getPasses(), MAX_PASSES)
                && within(kdf.getLanes(), MAX_LANES)
                && kdf.getMemoryKib() >= 8 * kdf.getLanes();
    }

    static SealingKey derive(char[] passphrase, Argon2id kdf) {
        Argon2BytesGenerator generator = new Argon2BytesGenerator();
        generator.init(new Argon2Parameters.Builder(Argon2Parameters.ARGON2_id)
                .withSalt(kdf.getSalt().toByteArray())
                .withMemoryAsKB(kdf.getMemoryKib())
                .withIterations(kdf.getPasses())
                .withParallelism(kdf.getLanes())
                .build());
        // Keyboards differ in how they compose an accent. The same passphrase must open a backup on any of them.
        char[] composed = Normalizer.normalize(CharBuffer.wrap(passphrase), Normalizer.Form.NFC)
                .toCharArray();
        byte[] key = new byte[SealingKey.LENGTH];
        try {
            generator.generateBytes(composed, key);
            return new SealingKey(key);
        } finally {
            Arrays.fill(key, (byte) 0);
            Arrays.fill(composed, '\0');
        }
    }

    private static boolean within(int value, int most) {
        return value >= 1 && value <= most;
    }
}
