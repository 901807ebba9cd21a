package dev.halfkey.server.internal.approval;

import dev.halfkey.internal.codec.ApprovalHashes;
import dev.halfkey.proto.server.ApprovalState;
import dev.halfkey.proto.server.ApprovalState.Vote;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.runtime.Refusal;
import dev.halfkey.server.internal.store.ApprovalTable;
import dev.halfkey.server.internal.store.ClientTable;
import java.util.Optional;

/**
 * An approver's refusal of a signature. It holds for every request of that client which the same signature would
 * answer, until the denied one expires. The rules have no say, since the client can choose a time or an address at
 * which another applies. Only the operator can end it sooner, by revoking the approver or enrolling it again.
 */
record Denial(ApprovalState request, String approver) {
    /** Finds a denial of this request, or else of another for the same signature. */
    static Optional<Denial> of(Sql sql, ApprovalState state) {
        return in(sql, state)
                .or(() -> ApprovalTable.denied(sql, state.getSignatureId()).stream()
                        .filter(other -> !other.getId().equals(state.getId()))
                        .flatMap(other -> in(sql, other).stream())
                        .findFirst());
    }

    /** Refuses if there is one. */
    static void requireNone(Sql sql, ApprovalState state) {
        Optional<Denial> denial = of(sql, state);
        if (denial.isPresent()) {
            throw denial.get().refusal();
        }
    }

    private static Optional<Denial> in(Sql sql, ApprovalState state) {
        return state.getDenialsList().stream()
                .filter(vote -> !isVoid(sql, vote))
                .findFirst()
                .map(vote -> new Denial(state, vote.getApprover()));
    }

    /** A client's row that was changed reads as revoked, and must not lift a denial. */
    private static boolean isVoid(Sql sql, Vote vote) {
        return ClientTable.find(sql, vote.getApprover())
                .filter(client -> !client.getTampered())
                .filter(client -> client.getRevoked() || client.getEnrolledMillis() > vote.getEnrolledMillis())
                .isPresent();
    }

    private Refusal refusal() {
        return new Refusal(
                Code.REFUSED,
                "Request " + ApprovalHashes.text(request.getId()) + " was denied by " + approver
                        + ". That signature can be asked for again, in any form, after "
                        + ApprovalRequests.time(request.getExpiresMillis()) + ".");
    }
}
