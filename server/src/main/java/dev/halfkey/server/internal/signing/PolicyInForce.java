package dev.halfkey.server.internal.signing;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.policy.Facts;
import dev.halfkey.server.internal.policy.Policy;
import dev.halfkey.server.internal.policy.Ruling;
import dev.halfkey.server.internal.runtime.Refusal;
import dev.halfkey.server.internal.store.PolicyTable;
import dev.halfkey.server.internal.store.PolicyTable.Version;
import dev.halfkey.server.internal.store.SharingTable.Status;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node's compiled copy of the policy file. The query that checks a key also returns the version of the policy's row,
 * so the node sees a change without a query of its own.
 */
final class PolicyInForce {
    private static final Logger LOG = LoggerFactory.getLogger(PolicyInForce.class);

    private record Compiled(Version version, @Nullable Policy policy) {}

    private final Database database;

    /** Null if the copy is known to be out of date. */
    private volatile @Nullable Compiled compiled;

    /** The time of the newest authentic row that this node has read. */
    private long newestMillis;

    private String loggedFailure = "";

    /** Loads the policy. A node that cannot use it starts all the same, and refuses to sign. */
    PolicyInForce(Database database) {
        this.database = database;
        load(null);
    }

    /** Returns a permit if, as far as this node knows, there is no policy. */
    Optional<Permit> withoutPolicy() {
        Compiled known = compiled;
        return known != null && known.policy() == null
                ? Optional.of(new Permit(known.version(), Ruling.WITHOUT_POLICY))
                : Optional.empty();
    }

    /** Returns what the policy that was in force at this status, or a later one, says about a request. */
    Permit decide(Status status, Supplier<Facts> facts) {
        Compiled known = compiled;
        if (known == null || !known.version().equals(status.policyVersion())) {
            known = load(status.policyVersion())
                    .orElseThrow(() -> new Refusal(
                            Code.REFUSED,
                            "The server cannot evaluate its policy, so it signs nothing. Its log says why."));
        }
        Policy policy = known.policy();
        return new Permit(known.version(), policy == null ? Ruling.WITHOUT_POLICY : policy.decide(facts.get()));
    }

    /**
     * Checks that a permit comes from the policy in force. Compiling a new one here would hold up every other write,
     * so the client is told to ask again, which it does by itself.
     */
    void requireCurrent(Permit permit, Status status) {
        if (!permit.policyVersion().equals(status.policyVersion())) {
            Compiled known = compiled;
            if (known != null && known.policy() == null) {
                compiled = null;
            }
            throw new Refusal(Code.BUSY, "The server's policy changed during the request. Try again.");
        }
    }

    private synchronized Optional<Compiled> load(@Nullable Version wanted) {
        Compiled known = compiled;
        if (known != null && known.version().equals(wanted)) {
            return Optional.of(known);
        }
        try {
            PolicyTable.Stored stored = database.read(PolicyTable::read);
            if (stored.row().getMillis() < newestMillis) {
                throw new SigningException(
                        ErrorCode.DAMAGED_STORE,
                        "The database's row for the policy is older than one that this node has seen. Set the policy"
                                + " again, or remove it.");
            }
            newestMillis = stored.row().getMillis();
            String text = stored.row().getText();
            known = new Compiled(stored.version(), text.isEmpty() ? null : Policy.parse(text));
            loggedFailure = "";
        } catch (SigningException e) {
            known = null;
            if (!loggedFailure.equals(e.getMessage())) {
                loggedFailure = String.valueOf(e.getMessage());
                LOG.error("This node cannot evaluate the policy, and refuses to sign. {}", loggedFailure);
            }
        }
        compiled = known;
        return Optional.ofNullable(known);
    }
}
