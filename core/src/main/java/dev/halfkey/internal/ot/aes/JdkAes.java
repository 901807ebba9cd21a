package dev.halfkey.internal.ot.aes;

import dev.halfkey.internal.ot.Bits;
import java.security.GeneralSecurityException;
import java.security.Provider;
import java.security.Security;
import java.util.Objects;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * The JDK's AES. It runs in CBC mode, whose decryption HotSpot interleaves over several blocks, and the chaining is
 * XORed off again. That is about three times as fast as ECB mode, which goes block by block on most processors.
 */
final class JdkAes implements Permutation {
    /** Named, because an application may put another provider first, whose AES indexes tables or is a remote call. */
    private static final @Nullable Provider PROVIDER = Security.getProvider("SunJCE");

    private static final byte[] PUBLIC_BLOCKS = new byte[128 * BLOCK];

    /** AES instructions take 2 to 8 ns a block. Ten rounds by tables are 160 loads, 20 ns at the very best. */
    private static final long HARDWARE_NANOS_PER_BLOCK = 12;

    /** A few signatures' worth reach HotSpot's threshold. */
    private static final int WARM_UP_CALLS = 1000;

    /** Looking up a cipher costs as much as thousands of blocks, so each thread keeps the last that it closed. */
    private static final ThreadLocal<@Nullable Cipher> SPARE = new ThreadLocal<>();

    private final byte[] discarded = new byte[PUBLIC_BLOCKS.length];
    private @Nullable Cipher cipher;
    private long previousLow;
    private long previousHigh;

    JdkAes(byte[] key) {
        Cipher spare = SPARE.get();
        SPARE.set(null);
        try {
            cipher = spare != null ? spare : Cipher.getInstance("AES/CBC/NoPadding", PROVIDER);
            cipher.init(Cipher.DECRYPT_MODE, new SecretKeySpec(key, "AES"), new IvParameterSpec(new byte[BLOCK]));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This Java runtime has no AES", e);
        }
    }

    static boolean isAvailable() {
        return PROVIDER != null;
    }

    /**
     * Tells whether AES instructions are in use right now, by timing public blocks. An interruption or a coarse clock
     * can only turn a yes into a no, so a no gets a second try.
     */
    boolean isHardwareBacked() {
        boolean firstTry = isFast();
        return firstTry || isFast();
    }

    /** Brings the JDK's code closer to being compiled, which goes by the number of calls. */
    void warmUp() {
        for (int i = 0; i < WARM_UP_CALLS; i++) {
            apply(PUBLIC_BLOCKS, discarded, BLOCK);
        }
    }

    private boolean isFast() {
        long start = System.nanoTime();
        apply(PUBLIC_BLOCKS, discarded, PUBLIC_BLOCKS.length);
        long elapsed = System.nanoTime() - start;
        return elapsed > 0 && elapsed < HARDWARE_NANOS_PER_BLOCK * PUBLIC_BLOCKS.length / BLOCK;
    }

    @Override
    public void apply(byte[] input, byte[] output, int length) {
        try {
            if (Objects.requireNonNull(cipher).update(input, 0, length, output, 0) != length) {
                throw new IllegalStateException("The AES provider held back a block");
            }
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
        long low = previousLow;
        long high = previousHigh;
        for (int at = 0; at < length; at += BLOCK) {
            Bits.putWord(output, at, Bits.word(output, at) ^ low);
            Bits.putWord(output, at + Long.BYTES, Bits.word(output, at + Long.BYTES) ^ high);
            low = Bits.word(input, at);
            high = Bits.word(input, at + Long.BYTES);
        }
        previousLow = low;
        previousHigh = high;
    }

    @Override
    public void close() {
        if (cipher != null) {
            // The cipher remembers the last block, and so does this object.
            apply(PUBLIC_BLOCKS, discarded, 4 * BLOCK);
            Bits.wipe(discarded);
            SPARE.set(cipher);
            cipher = null;
        }
    }
}
