package dev.halfkey.server.internal.lockout;

import dev.halfkey.proto.server.KeyControls;
import java.math.BigInteger;

/**
 * How much a Lindell key's client can have learnt of the server's share. The client sees which decryptions failed, so
 * it learns at most the logarithm of the number of places where the failures could have fallen. An abandoned attempt
 * counts as a failure, since its outcome is unknown. {@code docs/protocols/lindell.md} has the argument.
 */
public final class Leakage {
    /** A key is unlocked only if at most so many bits can have leaked. */
    public static final int BUDGET_BITS = 24;

    private Leakage() {}

    /** Returns the logarithm, rounded up, of the number of ways to have at most as many failures as this key. */
    static int bits(KeyControls controls) {
        long decryptions = decryptions(controls);
        BigInteger ways = BigInteger.ONE;
        BigInteger binomial = BigInteger.ONE;
        for (int i = 1; i <= Math.min(failures(controls), LockoutRules.MAX_FAILURES); i++) {
            binomial =
                    binomial.multiply(BigInteger.valueOf(decryptions - i + 1)).divide(BigInteger.valueOf(i));
            ways = ways.add(binomial);
        }
        return ways.subtract(BigInteger.ONE).bitLength();
    }

    /** Counts the decryptions of the key's life, including those from before they were counted. */
    static long decryptions(KeyControls controls) {
        return Math.max(controls.getDecryptions(), controls.getSignatures() + failures(controls));
    }

    /** Counts the abandoned attempts and failed decryptions of the key's life. */
    static int failures(KeyControls controls) {
        boolean failedCheck = controls.getLockMayHaveLeaked() && controls.getStrikes() < LockoutRules.MAX_STRIKES;
        return earlierFailures(controls) + controls.getStrikes() + (failedCheck ? 1 : 0);
    }

    /** Counts those up to the last unlock. Where they were not recorded, each unlock stands for the most possible. */
    static int earlierFailures(KeyControls controls) {
        return controls.getEarlierFailures() > 0
                ? controls.getEarlierFailures()
                : controls.getUnlocks() * LockoutRules.MAX_STRIKES;
    }
}
