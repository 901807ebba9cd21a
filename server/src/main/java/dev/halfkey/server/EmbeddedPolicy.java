package dev.halfkey.server;

import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.server.SigningPolicy.Decision;
import dev.halfkey.server.internal.approval.ApprovalRule;
import dev.halfkey.server.internal.runtime.Refusal;
import dev.halfkey.server.internal.signing.ReceivedRequest;
import dev.halfkey.server.internal.signing.RequestPolicy;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the application's {@link SigningPolicy}. One that throws refuses. */
record EmbeddedPolicy(SigningPolicy policy) implements RequestPolicy {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedPolicy.class);

    @Override
    public Optional<ApprovalRule> judge(SharingRow sharing, KeyInfo info, ReceivedRequest received) {
        Decision decision = decide(new PolicyRequest(sharing, info, received));
        if (decision.approval().isEmpty() && decision.refusal().isPresent()) {
            throw new Refusal(
                    Code.REFUSED,
                    "Refused by the server's policy: " + decision.refusal().get());
        }
        return decision.approval();
    }

    private Decision decide(SigningRequest request) {
        try {
            return Objects.requireNonNull(policy.decide(request));
        } catch (Exception | AssertionError | LinkageError | StackOverflowError e) {
            // The exception's text is the application's, and may not be fit for the client.
            LOG.error("The signing policy failed on {}/{}", request.owner(), request.key(), e);
            return Decision.refuse("the policy failed; see the server's log");
        }
    }
}
