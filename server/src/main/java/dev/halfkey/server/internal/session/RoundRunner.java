package dev.halfkey.server.internal.session;

import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.lockout.DecryptionLease;
import dev.halfkey.server.internal.lockout.LeasedRound;
import dev.halfkey.server.internal.lockout.LockoutRecorder;
import dev.halfkey.server.internal.runtime.Reply;
import dev.halfkey.server.internal.runtime.RoundResult;
import dev.halfkey.server.internal.runtime.ServerRun;
import dev.halfkey.server.internal.runtime.WorkerPools;
import dev.halfkey.shaded.protobuf.ByteString;

/** Runs one round and commits its result: at once, on the threads for slow creations, or under the lease. */
final class RoundRunner {
    /** The connection that waits for the round. */
    interface Requester {
        /** Goes on with the request on another thread. If the connection has closed, it only returns false. */
        boolean resume(Runnable task);

        /** Sends the round's reply. */
        void answer(ServerRun<?> run, Reply reply);
    }

    private final Database database;
    private final WorkerPools.Lane creations;
    private final LockoutRecorder locks;
    private final DecryptionLease lease;

    RoundRunner(Database database, WorkerPools.Lane creations, LockoutRecorder locks, DecryptionLease lease) {
        this.database = database;
        this.creations = creations;
        this.locks = locks;
        this.lease = lease;
    }

    void run(ServerRun<?> run, ByteString payload, Requester requester) {
        String client = run.target().caller().name();
        if (run.needsLease()) {
            lease.join(
                            run.key(),
                            client,
                            claim -> resumeLeased(run, new LeasedRound(claim, locks, run, payload), requester))
                    .ifPresent(claim -> runLeased(run, new LeasedRound(claim, locks, run, payload), requester));
        } else if (run.isSlow()) {
            creations.admit(client, () -> requester.resume(() -> runHere(run, payload, requester)));
        } else {
            runHere(run, payload, requester);
        }
    }

    private void runHere(ServerRun<?> run, ByteString payload, Requester requester) {
        requester.answer(run, run.subject().attempt(() -> {
            RoundResult result = locks.advance(run, payload);
            RoundResult.Write write = result.write();
            if (write != null) {
                database.change(write.scope(), write.work());
            }
            return result.reply().get();
        }));
    }

    private static void runLeased(ServerRun<?> run, LeasedRound round, Requester requester) {
        run.subject()
                .attempt(() -> round.tryRun(() -> resumeLeased(run, round, requester)))
                .ifPresent(reply -> requester.answer(run, reply));
    }

    private static void resumeLeased(ServerRun<?> run, LeasedRound round, Requester requester) {
        if (!requester.resume(() -> runLeased(run, round, requester))) {
            round.cancel();
        }
    }
}
