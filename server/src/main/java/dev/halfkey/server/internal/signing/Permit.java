package dev.halfkey.server.internal.signing;

import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.server.internal.policy.Ruling;
import dev.halfkey.server.internal.policy.Usage;
import dev.halfkey.server.internal.runtime.Refusal;
import dev.halfkey.server.internal.store.SharingTable.Status;
import dev.halfkey.shaded.protobuf.ByteString;

/** What the policy file said about a request, and the tag of the version that said it. */
record Permit(ByteString policyTag, Ruling ruling) {
    /** Refuses if the rule denies the request, or if its count or sum has no room for it. */
    void require(Status status) {
        Ruling limited = ruling.within(status.controls(), status.now());
        if (limited.effect() == Ruling.Effect.DENY) {
            throw new Refusal(Code.REFUSED, "Refused by the server's policy, in " + limited.explanation());
        }
    }

    /** Returns the key's counts and sums with this signature in them. */
    ByteString charged(Status status) {
        return ruling.charges().isEmpty()
                ? status.controls().getUsage()
                : Usage.add(Usage.of(status.controls()), ruling.charges(), status.now())
                        .toByteString();
    }
}
