package dev.halfkey.server.internal.runtime;

import dev.halfkey.internal.lifecycle.Conflict;
import dev.halfkey.internal.lifecycle.Generations;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.Error;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.proto.wire.Generation;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.runtime.Caller.Target;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.GrantTable;
import dev.halfkey.server.internal.store.RowTag;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.internal.store.SharingTable.Status;
import java.util.Objects;

/** Confines a caller to the committed generations of its own sharings. */
public final class SharingAccess {
    private SharingAccess() {}

    /** Checks that the caller is enrolled and not revoked, and names a committed generation of its own sharing. */
    public static Status require(Sql sql, Target target) {
        Status status =
                SharingTable.status(sql, target.sharing(), target.generation()).orElseThrow(Caller::notEnrolled);
        target.caller().authorize(status.client());
        if (SharingTable.isTampered(status.key())) {
            throw new Refusal(
                    Code.REFUSED,
                    RowTag.describeChange("the key " + status.key().getName()) + " " + RowTag.WAY_OUT);
        }
        if (!status.committed()) {
            if (GrantTable.isEnded(sql, target.sharing())) {
                throw GrantChecks.ended();
            }
            Generations state = GenerationTable.state(sql, target.sharing(), target.generation());
            throw refusal(state.isEmpty() ? Conflict.Reason.NO_KEY : Conflict.Reason.STALE, state, status.key());
        }
        return status;
    }

    /** Explains a transition that the sharing's state does not allow. */
    public static Refusal refusal(Conflict.Reason reason, Generations state, SharingRow sharing) {
        long active = state.active().map(Generation::getNumber).orElse(0L);
        return switch (reason) {
            case NO_KEY ->
                new Refusal(
                        Code.NO_SUCH_KEY,
                        "The server has no share of this key. It was deleted, or the server needs a backup restored.");
            case EXISTS ->
                new Refusal(
                        Code.NAME_TAKEN,
                        "The server already has a key named " + sharing.getName() + ". Choose another name.");
            case STALE ->
                new Refusal(
                        Error.newBuilder().setCode(Code.STALE).setActiveGeneration(active),
                        "The server does not have this generation of the key; its own is number " + active
                                + ". Restore the latest backup on the side that is behind.");
            case PENDING ->
                new Refusal(
                        Error.newBuilder()
                                .setCode(Code.PENDING)
                                .setPending(Objects.requireNonNull(state.pending()))
                                .setPendingKey(ShareCache.description(sharing)),
                        "An unfinished creation or refresh of " + sharing.getName() + " stands in the way. Try again.");
            case FENCED, NOT_PENDING ->
                new Refusal(Code.FENCED, "This creation or refresh was called off. Start a new one.");
            case NOT_FENCED -> Refusal.bad("Only a fenced, pending generation can be discarded.");
            case FULL ->
                Refusal.bad("The key is at the limit of " + Generations.MAX_COMMITTED
                        + " generations. Retire the old ones first.");
        };
    }
}
