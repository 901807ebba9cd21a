package dev.halfkey.server.internal.lockout;

import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.server.internal.lockout.DecryptionLease.Claim;
import dev.halfkey.server.internal.runtime.Reply;
import dev.halfkey.server.internal.runtime.RoundResult;
import dev.halfkey.server.internal.runtime.ServerRun;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Optional;

/** Wraps one round of a run in the key's decryption lease. The run itself knows nothing of the lease. */
public final class LeasedRound {
    private final Claim claim;
    private final LockoutRecorder locks;
    private final ServerRun<?> run;
    private final ByteString payload;

    /** Takes a claim that is first in its key's queue. */
    public LeasedRound(Claim claim, LockoutRecorder locks, ServerRun<?> run, ByteString payload) {
        this.claim = claim;
        this.locks = locks;
        this.run = run;
        this.payload = payload;
    }

    /**
     * Takes the lease, runs the round, and gives the lease up. If another node has it, this returns nothing and keeps
     * the place in the queue, and a worker runs {@code again} a little later.
     */
    public Optional<Reply> tryRun(Runnable again) throws Abort {
        boolean waiting = false;
        try {
            if (!claim.tryAcquire(run::check)) {
                claim.retry(again);
                waiting = true;
                return Optional.empty();
            }
            RoundResult result = advance();
            claim.release(result.write());
            return Optional.of(result.reply().get());
        } finally {
            if (!waiting) {
                claim.leave();
            }
        }
    }

    /** Leaves the queue without running the round. */
    public void cancel() {
        claim.leave();
    }

    private RoundResult advance() throws Abort {
        try {
            return locks.advance(run, payload);
        } catch (Abort revealedNothing) {
            claim.release(null);
            throw revealedNothing;
        }
    }
}
