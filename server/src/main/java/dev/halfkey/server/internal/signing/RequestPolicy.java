package dev.halfkey.server.internal.signing;

import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.server.internal.approval.ApprovalRule;
import java.util.Optional;

/** A policy as the request path sees it. */
public interface RequestPolicy {
    /** Returns the approval that a request needs, or nothing if it is allowed outright. Throws to refuse it. */
    Optional<ApprovalRule> judge(SharingRow sharing, KeyInfo info, ReceivedRequest request);
}
