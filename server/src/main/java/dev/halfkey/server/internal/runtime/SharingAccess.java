package dev.halfkey.server.internal.runtime;

import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.lifecycle.Conflict;
import dev.halfkey.internal.lifecycle.Generations;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.proto.server.PeerRow;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.Error;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.proto.wire.Generation;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.runtime.Caller.Target;
import dev.halfkey.server.internal.store.ClientTable;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.GrantTable;
import dev.halfkey.server.internal.store.KeyId;
import dev.halfkey.server.internal.store.RowTag;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.internal.store.SharingTable.Status;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.List;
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
        requireNotReplaced(sql, status.key());
        if (!status.committed()) {
            if (GrantTable.isEnded(sql, target.sharing())) {
                throw GrantChecks.ended();
            }
            Generations state = GenerationTable.state(sql, target.sharing(), target.generation());
            throw refusal(state.isEmpty() ? Conflict.Reason.NO_KEY : Conflict.Reason.STALE, state, status.key());
        }
        return status;
    }

    /** Refuses a sharing from before a resharing, since a party that was removed holds a share of it. */
    public static void requireNotReplaced(Sql sql, SharingRow sharing) {
        if (sharing.getReplaced() && !sharing.getDeleted()) {
            long active = ClientSharings.read(sql, KeyId.of(sharing), sharing.getOwner())
                    .newest();
            throw new Refusal(
                    Error.newBuilder().setCode(Code.STALE).setActiveGeneration(active),
                    "The key " + sharing.getName() + " has been reshared, which ends its older shares and its grants."
                            + " Use the home that applied the plan.");
        }
    }

    /** Without this, a client could list identities of its own as servers, and so hold enough shares by itself. */
    public static void requirePeers(Sql sql, Roster roster, Pin self) {
        List<Pin> servers = roster.servers().stream().map(roster.parties()::get).toList();
        if (!servers.contains(self)) {
            throw Refusal.bad("This server is not among the key's servers.");
        }
        List<ByteString> peers =
                ClientTable.peers(sql).stream().map(PeerRow::getPin).toList();
        for (Pin server : servers) {
            if (!server.equals(self) && !peers.contains(server.bytes())) {
                throw new Refusal(
                        Code.REFUSED,
                        "The server does not know one of the key's other servers. Its operator can add it with"
                                + " 'halfkey-server peer NAME " + server + "'.");
            }
        }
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
                        "An unfinished creation, refresh or resharing of " + sharing.getName()
                                + " stands in the way. Try again.");
            case FENCED, NOT_PENDING ->
                new Refusal(Code.FENCED, "This creation or refresh was called off. Start a new one.");
            case NOT_FENCED -> Refusal.bad("Only a fenced, pending generation can be discarded.");
            case FULL ->
                Refusal.bad("The key is at the limit of " + Generations.MAX_COMMITTED
                        + " generations. Retire the old ones first.");
        };
    }
}
