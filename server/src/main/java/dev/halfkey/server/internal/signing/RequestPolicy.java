package dev.halfkey.server.internal.signing;

import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.proto.server.SharingRow;
import java.util.Optional;

/** A policy as the request path sees it. */
public interface RequestPolicy {
    /** Returns the reason for refusing a request, or nothing if it is allowed. */
    Optional<String> refusal(SharingRow sharing, KeyInfo info, ReceivedRequest request);
}
