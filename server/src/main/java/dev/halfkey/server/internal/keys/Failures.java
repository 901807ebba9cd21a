package dev.halfkey.server.internal.keys;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.server.internal.database.StoreFailure;
import dev.halfkey.server.internal.store.AuditTable;
import java.util.EnumSet;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns whatever ended a request into its audit row and its answer. */
final class Failures {
    private static final Logger LOG = LoggerFactory.getLogger(Failures.class);

    /** These decide nothing, and the client retries them by itself. */
    private static final Set<Code> ROUTINE = EnumSet.of(Code.BUSY, Code.UNAVAILABLE, Code.NO_TICKET);

    private Failures() {}

    static Refusal answer(Node node, Throwable failure, AuditRow.Builder audit, boolean enrolled) {
        if (failure instanceof StoreFailure outage) {
            node.failed(outage);
            return Refusal.unavailable();
        }
        if (failure instanceof Abort abort) {
            String culprit =
                    abort.culprit().isPresent() ? " by party " + abort.culprit().getAsInt() : "";
            record(node, audit, enrolled, AuditTable.ABORTED, abort.check().name() + culprit);
            return new Refusal(Code.ABORTED, "The server rejected a protocol message. Try again.");
        }
        Refusal refusal = refusal(failure, audit);
        if (!refusal.isAudited() && !ROUTINE.contains(refusal.error().getCode())) {
            record(node, audit, enrolled, AuditTable.REFUSED, refusal.error().getDetail());
        }
        return refusal;
    }

    private static Refusal refusal(Throwable failure, AuditRow.Builder audit) {
        if (failure instanceof Refusal refusal) {
            return refusal;
        }
        if (failure instanceof SigningException known) {
            if (known.code() == ErrorCode.BAD_INPUT) {
                return Refusal.bad(String.valueOf(known.getMessage()));
            }
            LOG.error("{}", known.getMessage());
        } else {
            LOG.error("Failed to {} for {}/{}", audit.getAction(), audit.getClient(), audit.getKey(), failure);
        }
        return new Refusal(Code.FAILED, "The server failed. Its operator will find the cause in its log.");
    }

    /** A peer without a name gets no rows, or anyone could fill the disk. */
    private static void record(Node node, AuditRow.Builder audit, boolean enrolled, String outcome, String detail) {
        if (audit.getClient().isEmpty()) {
            return;
        }
        try {
            node.refusals.add(
                    audit.clone().setOutcome(outcome).setDetail(detail).build(), enrolled);
        } catch (StoreFailure outage) {
            // The refusal stands without its row.
            node.failed(outage);
            LOG.info("Not audited yet: {} of {}/{} {}", audit.getAction(), audit.getClient(), audit.getKey(), outcome);
        }
    }
}
