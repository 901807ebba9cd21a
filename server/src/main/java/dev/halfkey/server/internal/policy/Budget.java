package dev.halfkey.server.internal.policy;

/**
 * The work that a policy may do for one request, in units of about one character examined. Work is counted and not
 * timed, so a busy node gives the same answer as an idle one.
 */
final class Budget {
    private long left = 50_000_000;

    /** Stops the evaluation if this is more than is left. */
    void spend(long units) {
        left -= units;
        if (isSpent()) {
            throw new IllegalStateException("The budget is spent");
        }
    }

    boolean isSpent() {
        return left < 0;
    }
}
