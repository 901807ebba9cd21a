package dev.halfkey.server.internal.signing;

import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.server.internal.approval.Approval;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.policy.Ruling;
import dev.halfkey.server.internal.policy.Usage;
import dev.halfkey.server.internal.runtime.Refusal;
import dev.halfkey.server.internal.store.PolicyTable.Version;
import dev.halfkey.server.internal.store.SharingTable.Status;
import dev.halfkey.shaded.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

/** What the policy file said about a request, the version that said it, and any approval it needed. */
record Permit(
        Version policyVersion, Ruling ruling, @Nullable Approval approval) {
    Permit(Version policyVersion, Ruling ruling) {
        this(policyVersion, ruling, null);
    }

    Permit approvedBy(Approval given) {
        return new Permit(policyVersion, ruling, given);
    }

    /** Returns the permit for an approved input that has been signed before, and so is in the sums already. */
    Permit forRepeat() {
        return new Permit(policyVersion, ruling.withoutSums(), approval);
    }

    /** Refuses if the approval has stopped holding, and returns the permit that then applies. */
    Permit checkApproval(Sql sql) {
        return approval != null && approval.checkIsRepeat(sql) ? forRepeat() : this;
    }

    /** Counts the signature against its approval, and returns the detail of its audit row. */
    String useApproval(Sql sql) {
        return approval == null ? "" : approval.use(sql);
    }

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
