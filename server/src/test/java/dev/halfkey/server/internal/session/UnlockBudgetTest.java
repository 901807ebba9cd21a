package dev.halfkey.server.internal.session;

import static dev.halfkey.testing.Expect.error;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.ErrorCode;
import dev.halfkey.proto.server.KeyControls;
import dev.halfkey.server.internal.lockout.LockoutRules;
import dev.halfkey.server.internal.session.Scripted.Script;
import dev.halfkey.server.testing.Rows;
import org.junit.jupiter.api.Test;

/** A Lindell key is unlocked only while its failures can have leaked 24 bits at most. */
class UnlockBudgetTest extends TwoNodes {
    /** With n decryptions, there are n + 1 ways to have at most one failure. */
    private static final long MOST_FOR_ONE_FAILURE = (1 << 24) - 1;

    /** 1 + n + n(n-1)/2 is at most 2^24 up to here. */
    private static final long MOST_FOR_TWO_FAILURES = 5792;

    @Test
    void firstLock_isLiftedUpToTheBudget_andNotBeyond() {
        Rows.addKey(one.store, "busy");
        setSignatures("k", MOST_FOR_ONE_FAILURE - 1);
        setSignatures("busy", MOST_FOR_ONE_FAILURE);
        assertEquals("LOCKED", one.leased("k", Script.CHEAT).sign());
        assertEquals("LOCKED", one.leased("busy", Script.CHEAT).sign());

        operator.unlock(Rows.CLIENT, "k");

        assertFalse(LockoutRules.isLocked(controls()));
        assertStaysLocked("busy", "25 bits");
    }

    @Test
    void secondLock_isChargedTogetherWithTheFirst() {
        Rows.addKey(one.store, "busy");
        lockTwice("k", MOST_FOR_TWO_FAILURES - 2);
        lockTwice("busy", MOST_FOR_TWO_FAILURES - 1);

        operator.unlock(Rows.CLIENT, "k");

        assertFalse(LockoutRules.isLocked(controls()));
        assertStaysLocked("busy", "25 bits");
    }

    @Test
    void strike_isChargedLikeAFailedCheck() {
        setSignatures("k", MOST_FOR_TWO_FAILURES);
        Rows.guard(one.store, "k", LockoutRules::strike);
        assertEquals("LOCKED", one.leased("k", Script.CHEAT).sign());

        assertStaysLocked("k", "25 bits");
    }

    @Test
    void decryptionWhoseSignatureWasWithheld_isCounted() {
        setSignatures("k", MOST_FOR_ONE_FAILURE - 1);
        Rows.addGeneration(one.store, "k", 2, true);
        assertEquals(
                "STALE", one.leased("k", () -> Rows.erase(two.store, "k", 1)).sign());
        assertEquals("LOCKED", one.line("k", 2, true, Script.CHEAT).sign());

        assertStaysLocked("k", "25 bits");
    }

    @Test
    void unlockByTheFirstRelease_isChargedAsThreeFailures() {
        Rows.guard(
                one.store,
                "k",
                guard -> KeyControls.newBuilder()
                        .setUnlocks(1)
                        .setSignatures(996)
                        .build());
        assertEquals("LOCKED", one.leased("k", Script.CHEAT).sign());

        // Four failures among 1,000 decryptions can fall in 4.2 * 10^10 ways.
        assertStaysLocked("k", "36 bits");
    }

    @Test
    void merge_withAnEarlierBackup_forgetsNoCharge() {
        KeyControls early = controls();
        Rows.guard(one.store, "k", LockoutRules::strike);
        assertEquals("LOCKED", one.leased("k", Script.CHEAT).sign());
        operator.unlock(Rows.CLIENT, "k");

        assertEquals(controls(), LockoutRules.merge(controls(), early));
        assertEquals(controls(), LockoutRules.merge(early, controls()));
    }

    @Test
    void dklsLock_costsNothing() {
        setSignatures("k", 1L << 40);
        assertEquals("LOCKED", one.plain("k", Script.CHEAT).sign());

        operator.unlock(Rows.CLIENT, "k");

        assertEquals("SIGNED", one.plain("k", Script.SUCCEED).sign());
    }

    private void lockTwice(String key, long signatures) {
        setSignatures(key, signatures);
        assertEquals("LOCKED", one.leased(key, Script.CHEAT).sign());
        operator.unlock(Rows.CLIENT, key);
        Rows.addGeneration(one.store, key, 2, true);
        assertEquals("LOCKED", one.line(key, 2, true, Script.CHEAT).sign());
    }

    private void setSignatures(String key, long count) {
        Rows.guard(
                one.store, key, guard -> guard.toBuilder().setSignatures(count).build());
    }

    private void assertStaysLocked(String key, String bits) {
        error(ErrorCode.LOCKED, () -> operator.unlock(Rows.CLIENT, key), bits);
        assertTrue(LockoutRules.isLocked(Rows.guard(one.store, key)));
    }
}
