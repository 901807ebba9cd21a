package dev.halfkey.server.internal.keys;

import dev.halfkey.internal.protocol.Check;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.keys.Caller.Target;
import dev.halfkey.server.internal.lockout.LockoutRules;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.KeyTable;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Locks keys after failed checks. While a lock cannot be stored, memory refuses the key. */
final class LockoutRecorder {
    private static final Logger LOG = LoggerFactory.getLogger(LockoutRecorder.class);

    private static final class Failure {
        final Target target;
        final Check check;
        final boolean gated;
        final AuditRow audit;
        volatile boolean overdue;

        Failure(Target target, Check check, boolean gated, AuditRow audit) {
            this.target = target;
            this.check = check;
            this.gated = gated;
            this.audit = audit;
        }

        /** Until this is so, refusing other requests would show the client a failure that may end in no lock. */
        boolean isSureToLock() {
            return gated || overdue;
        }
    }

    private final Database database;
    private final Metrics metrics;
    private final Queue<Failure> unstored = new ConcurrentLinkedQueue<>();

    LockoutRecorder(Database database, Metrics metrics) {
        this.database = database;
        this.metrics = metrics;
    }

    boolean isUnstored(SharingRow key) {
        return !unstored.isEmpty()
                && unstored.stream()
                        .anyMatch(failure ->
                                failure.isSureToLock() && failure.target.key().equals(SharingId.of(key)));
    }

    int unstoredCount() {
        return unstored.size();
    }

    /** Stores the lock, and only then returns the answer. */
    Refusal lock(Target target, Check check, boolean gated, AuditRow.Builder audit) {
        Failure failure = new Failure(target, check, gated, audit.build());
        unstored.add(failure);
        try {
            return store(failure);
        } catch (RuntimeException e) {
            failure.overdue = true;
            LOG.error(
                    "Cannot store the lock of {}/{} after {}; this node refuses the key and keeps trying: {}",
                    audit.getClient(),
                    audit.getKey(),
                    check.name(),
                    e.getMessage());
            return Refusal.unavailable().audited().last();
        }
    }

    /** Stores the locks that could not be stored before. */
    void retry() {
        for (Failure failure : List.copyOf(unstored)) {
            if (failure.overdue) {
                store(failure);
            }
        }
    }

    private Refusal store(Failure failure) {
        Refusal answer = database.write(failure.target.key().scope(), sql -> record(sql, failure));
        unstored.remove(failure);
        if (answer.error().getCode() == Code.LOCKED) {
            metrics.locked();
            LOG.warn("Locked {}/{} after {}", failure.audit.getClient(), failure.audit.getKey(), failure.check.name());
        } else {
            LOG.warn(
                    "{}/{} failed {} with a share or TLS key that is no longer valid, and was not locked",
                    failure.audit.getClient(),
                    failure.audit.getKey(),
                    failure.check.name());
        }
        return answer;
    }

    private static Refusal record(Sql sql, Failure failure) {
        AuditRow.Builder audit = failure.audit.toBuilder();
        SharingId id = failure.target.key();
        String reason = failure.check.name();
        if (!failure.isSureToLock()) {
            try {
                SigningChecks.held(sql, failure.target, audit);
            } catch (Refusal refusal) {
                // The ticket outlived its generation or its client. The holder of a stale share or a revoked TLS key
                // must lock nothing, so it gets the answer to an honest message, and the connection fares the same.
                String detail = reason + ", without a lock. " + refusal.error().getDetail();
                AuditTable.add(sql, audit, AuditTable.ABORTED, detail);
                return refusal.audited();
            }
        }
        SharingTable.find(sql, id)
                .ifPresent(key ->
                        KeyTable.setControls(sql, id, LockoutRules.lock(key.getControls(), reason, failure.gated)));
        AuditTable.add(sql, audit, AuditTable.LOCKED, reason);
        return SigningChecks.locked(audit.getKey()).audited().last();
    }
}
