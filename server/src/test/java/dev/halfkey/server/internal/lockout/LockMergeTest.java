package dev.halfkey.server.internal.lockout;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.proto.server.KeyControls;
import org.junit.jupiter.api.Test;

class LockMergeTest {
    private static final KeyControls SAVED = LockoutRules.lock(KeyControls.getDefaultInstance(), "FAILED", true);

    @Test
    void merge_lockThatMayHaveLeaked_staysWhateverTheEpochHere() {
        for (int epoch = 0; epoch < 3; epoch++) {
            KeyControls merged =
                    LockoutRules.merge(KeyControls.newBuilder().setEpoch(epoch).build(), SAVED);

            assertTrue(LockoutRules.isLocked(merged) && merged.getLockMayHaveLeaked());
        }
    }

    @Test
    void merge_lockThatWasLiftedHere_staysLifted() {
        assertFalse(LockoutRules.isLocked(LockoutRules.merge(LockoutRules.unlock(SAVED), SAVED)));
    }
}
