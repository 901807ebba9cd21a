package dev.halfkey.server;

import dev.halfkey.server.internal.approval.ApprovalRule;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides which requests the server co-signs.
 *
 * <pre>{@code
 * SigningPolicy policy = request -> request.message().filter(Payments::isSmall).isPresent()
 *         ? Decision.allow()
 *         : Decision.refuse("only small payments are signed");
 * }</pre>
 *
 * <p>It is called from many threads, before the request meets the server's share. It may block, but holds a worker
 * while it does. It is not asked about a revoked client, or a key that is disabled, locked or at its hourly limit.
 * Those are checked again at the end, so an allowed request can still be refused, and a client may retry one. The audit
 * log says what was signed.
 */
@FunctionalInterface
public interface SigningPolicy {
    /** Judges one request. Throwing refuses it; the exception is logged and is not shown to the client. */
    Decision decide(SigningRequest request) throws Exception;

    /** A policy's answer. */
    final class Decision {
        private static final Decision ALLOW = new Decision(null, null);

        private final @Nullable String reason;
        private final @Nullable ApprovalRule approval;

        private Decision(@Nullable String reason, @Nullable ApprovalRule approval) {
            this.reason = reason;
            this.approval = approval;
        }

        /** Lets the request go on. */
        public static Decision allow() {
            return ALLOW;
        }

        /** Refuses the request, for a reason that goes to the client and to the audit log. */
        public static Decision refuse(String reason) {
            return new Decision(Objects.requireNonNull(reason), null);
        }

        /** Asks for approval, which expires with its request after 24 hours. */
        public static Decision requireApproval(List<String> approvers, int quorum) {
            return requireApproval(approvers, quorum, ApprovalRule.DEFAULT_LIFETIME);
        }

        /**
         * Lets the request go on once enough of these clients, other than the one that asks, have approved it. The
         * policy is asked again each time the client is, and must keep giving this answer.
         *
         * @param approvers the names of 1 to 64 clients
         * @param lifetime from the first request until it expires: a second to 30 days
         */
        public static Decision requireApproval(List<String> approvers, int quorum, Duration lifetime) {
            return new Decision("the request needs approval", new ApprovalRule(approvers, quorum, lifetime));
        }

        Optional<ApprovalRule> approval() {
            return Optional.ofNullable(approval);
        }

        /** Returns the reason, or nothing if the request is allowed outright. One that needs approval has a reason. */
        public Optional<String> refusal() {
            return Optional.ofNullable(reason);
        }
    }
}
