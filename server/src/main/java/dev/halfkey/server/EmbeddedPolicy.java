package dev.halfkey.server;

import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.server.internal.signing.ReceivedRequest;
import dev.halfkey.server.internal.signing.RequestPolicy;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the application's {@link SigningPolicy}. One that throws refuses. */
record EmbeddedPolicy(SigningPolicy policy) implements RequestPolicy {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedPolicy.class);

    @Override
    public Optional<String> refusal(SharingRow sharing, KeyInfo info, ReceivedRequest received) {
        SigningRequest request = new PolicyRequest(sharing, info, received);
        try {
            return policy.decide(request).refusal();
        } catch (Exception | AssertionError | LinkageError | StackOverflowError e) {
            // The exception's text is the application's, and may not be fit for the client.
            LOG.error("The signing policy failed on {}/{}", request.owner(), request.key(), e);
            return Optional.of("the policy failed; see the server's log");
        }
    }
}
