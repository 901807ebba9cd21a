package dev.halfkey.server.internal.signing;

import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.runtime.Caller.Target;
import dev.halfkey.server.internal.runtime.Refusal;
import dev.halfkey.server.internal.signing.ConnectionTickets.Grant;
import dev.halfkey.server.internal.store.SharingTable.Status;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides whether a request may spend its ticket. It touches neither the ticket nor the client's protocol message. */
public final class Authorizer {
    private final Database database;
    private final SigningChecks checks;
    private final @Nullable RequestPolicy policy;

    /** Takes the application's policy, or null if it has none. */
    public Authorizer(Database database, SigningChecks checks, @Nullable RequestPolicy policy) {
        this.database = database;
        this.checks = checks;
        this.policy = policy;
    }

    /**
     * Asks the policy about a request that passes the server's own checks. Without a policy it reads nothing, since the
     * transaction that audits the signature makes those checks in any case.
     */
    void authorize(Grant grant, ReceivedRequest request) {
        if (policy != null) {
            Status status = database.read(sql -> checks.requireAll(sql, grant));
            Optional<String> refusal =
                    policy.refusal(status.key(), grant.loaded().info(), request);
            if (refusal.isPresent()) {
                throw new Refusal(Code.REFUSED, "Refused by the server's policy: " + refusal.get());
            }
        }
    }

    /** Answers a request without a ticket. A stale generation or a lock says more, and is thrown first. */
    Refusal withoutTicket(Target target) {
        database.read(sql -> checks.requireSigningGeneration(sql, target));
        return ConnectionTickets.none();
    }
}
