package dev.halfkey.internal.ot.aes;

import static dev.halfkey.internal.ot.aes.Permutation.BLOCK;

import dev.halfkey.internal.ot.Bits;
import dev.halfkey.internal.ot.RowHash;
import java.util.Arrays;
import java.util.function.Predicate;

/** Stretches x to {@code H(x, i_0) | H(x, i_1) | ...}, where i_c is x's index and then c, as little-endian words. */
public final class AesHash implements RowHash {
    /** The bytes in an input. */
    public static final int INPUT_LENGTH = BLOCK;

    /** The system property that keeps secrets away from the JDK's AES altogether. */
    static final String BITSLICED_PROPERTY = "halfkey.bitslicedAes";

    private final Permutation pi;
    private final int count;
    private final int blocks;
    private final byte[] inner;
    private final byte[] tweaked;

    AesHash(Permutation pi, int count, int outputLength) {
        if (count % 4 != 0 || outputLength % BLOCK != 0) {
            throw new IllegalArgumentException("Inputs come in fours, and outputs in whole blocks");
        }
        this.pi = pi;
        this.count = count;
        blocks = outputLength / BLOCK;
        inner = new byte[count * BLOCK];
        tweaked = new byte[count * outputLength];
    }

    /**
     * Returns the hash under the first 16 bytes of a public key, which must be new to this run.
     *
     * @param count the inputs to each call
     */
    public static AesHash keyed(byte[] key, int count, int outputLength) {
        return new AesHash(choose(Arrays.copyOf(key, BLOCK), JdkAes::isHardwareBacked), count, outputLength);
    }

    /** Returns the JDK's AES only if it is allowed and passes the probe. */
    static Permutation choose(byte[] key, Predicate<JdkAes> probe) {
        if (JdkAes.isAvailable() && !Boolean.getBoolean(BITSLICED_PROPERTY)) {
            JdkAes jdk = new JdkAes(key);
            if (probe.test(jdk)) {
                return jdk;
            }
            jdk.warmUp();
            jdk.close();
        }
        return new BitslicedAes(key);
    }

    @Override
    public void hash(int firstIndex, byte[] inputs, int offset, byte[] outputs) {
        System.arraycopy(inputs, offset, tweaked, 0, inner.length);
        pi.apply(tweaked, inner, inner.length);
        for (int i = 0; i < count; i++) {
            long low = Bits.word(inner, i * BLOCK) ^ (firstIndex + i);
            long high = Bits.word(inner, i * BLOCK + Long.BYTES);
            for (int c = 0, at = i * blocks * BLOCK; c < blocks; c++, at += BLOCK) {
                Bits.putWord(tweaked, at, low);
                Bits.putWord(tweaked, at + Long.BYTES, high ^ c);
            }
        }
        pi.apply(tweaked, outputs, tweaked.length);
        for (int i = 0; i < count; i++) {
            long low = Bits.word(inner, i * BLOCK);
            long high = Bits.word(inner, i * BLOCK + Long.BYTES);
            for (int c = 0, at = i * blocks * BLOCK; c < blocks; c++, at += BLOCK) {
                Bits.putWord(outputs, at, Bits.word(outputs, at) ^ low);
                Bits.putWord(outputs, at + Long.BYTES, Bits.word(outputs, at + Long.BYTES) ^ high);
            }
        }
    }

    @Override
    public void wipe() {
        pi.close();
        Bits.wipe(inner, tweaked);
    }
}
