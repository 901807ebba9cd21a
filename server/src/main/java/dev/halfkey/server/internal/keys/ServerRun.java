package dev.halfkey.server.internal.keys;

import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Check;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.keys.Caller.Target;
import dev.halfkey.server.internal.store.SharingTable.Status;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A protocol run in progress on a connection. */
abstract class ServerRun<T> {
    final Node node;
    final Target target;
    final AuditRow.Builder audit;
    private Round<T> round;
    private boolean finished;

    ServerRun(Node node, Target target, AuditRow.Builder audit, Round<T> first) {
        this.node = node;
        this.target = target;
        this.audit = audit;
        this.round = first;
    }

    /** Makes the result durable, and adds to the last response, which leaves only if this returns. */
    abstract void finish(T result, DecryptionLease.@Nullable Pass pass, Response.Builder response);

    /** Checks that the run could still succeed, before a gated round. */
    Status admit(Sql sql) {
        Status standing = SigningChecks.held(sql, target, audit);
        SigningChecks.usable(standing.key(), node.locks);
        return standing;
    }

    /** Tells whether the run's rounds take seconds. */
    boolean isSlow() {
        return false;
    }

    /** Does work for a later request, once the last response has left. */
    void prepareAhead() {}

    final boolean isGated() {
        return round.isGated();
    }

    final boolean isFinished() {
        return finished;
    }

    /** Runs one round. If it is gated, the caller holds the pass. */
    final Response advance(ByteString payload, DecryptionLease.@Nullable Pass pass) throws Abort {
        Step<T> step;
        try {
            step = round.receive(Map.of(Round.CLIENT, payload));
        } catch (Abort abort) {
            if (abort.check().consequence() == Check.Consequence.LOCK_KEY) {
                throw node.locks.lock(target, abort.check(), pass != null, audit);
            }
            if (pass != null) {
                pass.settle();
            }
            throw abort;
        }
        Response.Builder response = Response.newBuilder().setPayload(step.messageFor(Round.CLIENT));
        if (step.isFinished()) {
            finish(step.result(), pass, response);
            finished = true;
        } else {
            if (pass != null) {
                pass.settle();
            }
            round = step.next();
        }
        return response.build();
    }
}
