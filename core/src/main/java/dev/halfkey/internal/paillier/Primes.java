package dev.halfkey.internal.paillier;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;

/** Trial division by the primes below 2^16, and a sieved search for large primes. */
final class Primes {
    private static final int SMALL_BOUND = 1 << 16;
    private static final int[] SMALL = eratosthenes();

    /** Candidates that are sieved together. At 2048 bits a window holds about six primes. */
    private static final int WINDOW = 4096;

    /** Rounds of Miller-Rabin. The candidates are random and ours, so the worst case of 4^-rounds is far off. */
    private static final int ROUNDS = 16;

    private Primes() {}

    /** Tells whether a prime below 2^16 divides a positive number. */
    static boolean hasSmallFactor(BigInteger value) {
        int[] words = words(value);
        return Arrays.stream(SMALL).anyMatch(prime -> remainder(words, prime) == 0);
    }

    /** Finds a prime that is 3 mod 4 and has its top two bits set, so that a product of two has twice the bits. */
    static BigInteger search(int bits, SecureRandom random) {
        while (true) {
            BigInteger start = new BigInteger(bits, random)
                    .setBit(bits - 1)
                    .setBit(bits - 2)
                    .setBit(1)
                    .setBit(0);
            BitSet composite = sieve(start);
            for (int i = composite.nextClearBit(0); i < WINDOW; i = composite.nextClearBit(i + 1)) {
                BigInteger candidate = start.add(BigInteger.valueOf(4L * i));
                if (candidate.bitLength() == bits && isProbablePrime(candidate, random)) {
                    return candidate;
                }
            }
        }
    }

    /** Marks each i in the window for which an odd small prime divides {@code start + 4 i}. */
    static BitSet sieve(BigInteger start) {
        int[] words = words(start);
        BitSet composite = new BitSet(WINDOW);
        for (int k = 1; k < SMALL.length; k++) {
            int prime = SMALL[k];
            long half = (prime + 1L) / 2;
            int first = (int) ((prime - remainder(words, prime)) * half * half % prime);
            for (int i = first; i < WINDOW; i += prime) {
                composite.set(i);
            }
        }
        return composite;
    }

    /** Miller-Rabin for n = 3 mod 4, where it asks whether a^((n - 1) / 2) is 1 or -1. */
    static boolean isProbablePrime(BigInteger n, SecureRandom random) {
        BigInteger minusOne = n.subtract(BigInteger.ONE);
        for (int round = 0; round < ROUNDS; round++) {
            // The blind t makes this the test for the base a^t, which is as random as a.
            BigInteger exponent = minusOne.shiftRight(1).multiply(RandomIntegers.primeBlind(random));
            BigInteger power =
                    RandomIntegers.below(minusOne, random).add(BigInteger.ONE).modPow(exponent, n);
            if (!power.equals(BigInteger.ONE) && !power.equals(minusOne)) {
                return false;
            }
        }
        return true;
    }

    private static int[] words(BigInteger value) {
        int[] words = new int[value.bitLength() / Integer.SIZE + 1];
        ByteBuffer.wrap(FixedWidth.encodeVartime(value, words.length * Integer.BYTES))
                .asIntBuffer()
                .get(words);
        return words;
    }

    private static int remainder(int[] words, int prime) {
        long remainder = 0;
        for (int word : words) {
            remainder = ((remainder << Integer.SIZE) | Integer.toUnsignedLong(word)) % prime;
        }
        return (int) remainder;
    }

    private static int[] eratosthenes() {
        BitSet composite = new BitSet(SMALL_BOUND);
        for (int i = 2; i * i < SMALL_BOUND; i = composite.nextClearBit(i + 1)) {
            for (int multiple = i * i; multiple < SMALL_BOUND; multiple += i) {
                composite.set(multiple);
            }
        }
        return IntStream.range(2, SMALL_BOUND).filter(i -> !composite.get(i)).toArray();
    }
}
