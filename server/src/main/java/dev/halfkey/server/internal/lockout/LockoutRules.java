package dev.halfkey.server.internal.lockout;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.proto.server.KeyControls;

/**
 * Locks and strikes, as pure transitions of a key's guard.
 *
 * <p>Each gated round that fails, or whose outcome is lost, may tell the client part of the server's share, and a
 * refresh does not undo that. These rules allow twelve such rounds in a key's life, and refuse an unlock once the
 * {@link Leakage} is over its budget.
 */
public final class LockoutRules {
    /** So many abandoned marks lock a key. */
    public static final int MAX_STRIKES = 3;

    /** So many gated locks can be lifted. */
    public static final int MAX_UNLOCKS = 3;

    /** Each lock ends a run of at most three failures, and the last lock is not lifted. */
    static final int MAX_FAILURES = (MAX_UNLOCKS + 1) * MAX_STRIKES;

    private LockoutRules() {}

    /** Tells whether the key is locked. */
    public static boolean isLocked(KeyControls guard) {
        return !guard.getLockReason().isEmpty();
    }

    /** Locks a key. The new epoch voids its tickets. */
    public static KeyControls lock(KeyControls guard, String reason, boolean gated) {
        // Any other failure says nothing of how the round under a mark ended, so the mark stays.
        KeyControls.Builder locked = gated ? unmarked(guard).setLockMayHaveLeaked(true) : guard.toBuilder();
        if (!isLocked(guard)) {
            locked.setLockReason(reason).setEpoch(guard.getEpoch() + 1);
        }
        return locked.build();
    }

    /** Replaces an abandoned mark by a strike. */
    public static KeyControls strike(KeyControls guard) {
        KeyControls struck = unmarked(guard).setStrikes(guard.getStrikes() + 1).build();
        return struck.getStrikes() >= MAX_STRIKES ? lock(struck, "THREE_STRIKES", true) : struck;
    }

    /** Lifts a lock. After a gated one, only generations that are yet to be made will sign. */
    public static KeyControls unlock(KeyControls guard) {
        KeyControls.Builder unlocked = guard.toBuilder().clearLockReason().clearLockMayHaveLeaked();
        if (guard.getLockMayHaveLeaked()) {
            if (guard.getUnlocks() >= MAX_UNLOCKS) {
                throw new SigningException(
                        ErrorCode.LOCKED,
                        "The key has reached the limit of " + MAX_UNLOCKS + " unlocks, since each lock may have leaked"
                                + " part of the server's share. Move to a new key.");
            }
            int leaked = Leakage.bits(guard);
            if (leaked > Leakage.BUDGET_BITS) {
                throw new SigningException(
                        ErrorCode.LOCKED,
                        "The key's failures may have leaked " + leaked + " bits of the server's share (failures: "
                                + Leakage.failures(guard) + ", decryptions: " + Leakage.decryptions(guard)
                                + "), and the limit for an unlock is " + Leakage.BUDGET_BITS
                                + ". Move to a new key, or recover this one from both sides' backups.");
            }
            unlocked.setUnlocks(guard.getUnlocks() + 1)
                    .setEarlierFailures(Leakage.failures(guard))
                    .setMinEpoch(guard.getEpoch())
                    .setStrikes(0);
        }
        return unlocked.build();
    }

    /** Returns the stricter of a live guard and a backup's, except where the live one shows a later unlock. */
    public static KeyControls merge(KeyControls live, KeyControls saved) {
        KeyControls.Builder merged = live.toBuilder()
                .setDisabled(live.getDisabled() || saved.getDisabled())
                .setSignatures(Math.max(live.getSignatures(), saved.getSignatures()))
                .setDecryptions(Math.max(live.getDecryptions(), saved.getDecryptions()))
                .setEarlierFailures(mergedEarlierFailures(live, saved))
                .setEpoch(Math.max(live.getEpoch(), saved.getEpoch()))
                .setMinEpoch(Math.max(live.getMinEpoch(), saved.getMinEpoch()))
                .setUnlocks(Math.max(live.getUnlocks(), saved.getUnlocks()));
        if (saved.hasPerHour() && !live.hasPerHour()) {
            merged.setPerHour(saved.getPerHour());
        }
        if (isLocked(saved)
                && (saved.getEpoch() > live.getEpoch() || (isLocked(live) && saved.getEpoch() == live.getEpoch()))) {
            merged.setLockReason(saved.getLockReason())
                    .setLockMayHaveLeaked(saved.getLockMayHaveLeaked() || live.getLockMayHaveLeaked());
        }
        if (saved.getUnlocks() >= live.getUnlocks()) {
            merged.setStrikes(Math.max(live.getStrikes(), saved.getStrikes()));
        }
        // A round that was under way in the backup has ended in a signature, a strike or a lock, if the live guard is
        // later.
        boolean later = live.getSignatures() > saved.getSignatures()
                || live.getStrikes() > saved.getStrikes()
                || live.getEpoch() > saved.getEpoch();
        if (live.getLeaseHolder().isEmpty() && !later) {
            merged.setLeaseHolder(saved.getLeaseHolder()).setLeaseExpiresMillis(saved.getLeaseExpiresMillis());
        }
        return merged.build();
    }

    private static int mergedEarlierFailures(KeyControls live, KeyControls saved) {
        return Math.max(Leakage.earlierFailures(live), Leakage.earlierFailures(saved));
    }

    private static KeyControls.Builder unmarked(KeyControls guard) {
        return guard.toBuilder().clearLeaseHolder().clearLeaseExpiresMillis();
    }
}
