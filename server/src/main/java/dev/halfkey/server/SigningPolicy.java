package dev.halfkey.server;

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
        private static final Decision ALLOW = new Decision(null);

        private final @Nullable String reason;

        private Decision(@Nullable String reason) {
            this.reason = reason;
        }

        /** Lets the request go on. */
        public static Decision allow() {
            return ALLOW;
        }

        /** Refuses the request, for a reason that goes to the client and to the audit log. */
        public static Decision refuse(String reason) {
            return new Decision(Objects.requireNonNull(reason));
        }

        /** Returns the reason, or nothing if the request is allowed. */
        public Optional<String> refusal() {
            return Optional.ofNullable(reason);
        }
    }
}
