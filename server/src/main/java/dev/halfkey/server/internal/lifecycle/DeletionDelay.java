package dev.halfkey.server.internal.lifecycle;

import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.runtime.AuditSubject;
import dev.halfkey.server.internal.runtime.Caller;
import dev.halfkey.server.internal.runtime.Refusal;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.DeletionDelayTable;
import dev.halfkey.server.internal.store.DeletionDelayTable.Delay;
import dev.halfkey.server.internal.store.KeyId;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** Makes the owner of a key wait between asking for its deletion and getting it, if the operator has said so. */
final class DeletionDelay {
    private DeletionDelay() {}

    /** Returns a refusal unless the wait is over, and starts the wait if need be. Commit before throwing it. */
    static Optional<Refusal> ask(Sql sql, SharingRow sharing, Caller owner, AuditSubject subject) {
        KeyId key = KeyId.of(sharing);
        Delay delay = DeletionDelayTable.find(sql, key).orElse(null);
        if (delay == null) {
            return Optional.empty();
        }
        long now = sql.now();
        // A request counts only for the TLS key that made it, so enrolling the owner again cancels a thief's.
        Optional<Instant> asked = delay.due(owner.pin().bytes(), now);
        Instant due = asked.orElse(Instant.ofEpochMilli(now + delay.millis()));
        if (due.toEpochMilli() <= now) {
            return Optional.empty();
        }
        if (asked.isEmpty()) {
            DeletionDelayTable.ask(sql, key, owner.pin().bytes(), now);
        }
        String detail = "The key " + sharing.getName() + " has a waiting period on deletion, and signs meanwhile."
                + " Repeat the delete within " + DeletionDelayTable.WINDOW.toDays() + " days after "
                + due.plusMillis(999).truncatedTo(ChronoUnit.SECONDS) + ".";
        Refusal refusal = new Refusal(Code.REFUSED, detail);
        if (asked.isPresent()) {
            return Optional.of(refusal);
        }
        AuditTable.add(sql, subject.row(sharing), AuditTable.REFUSED, detail);
        return Optional.of(refusal.audited());
    }
}
