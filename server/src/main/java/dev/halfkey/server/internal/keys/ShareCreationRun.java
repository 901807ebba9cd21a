package dev.halfkey.server.internal.keys;

import dev.halfkey.internal.Suites;
import dev.halfkey.internal.codec.Wire;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.lifecycle.Conflict;
import dev.halfkey.internal.lifecycle.Generations;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.ServerShare;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.server.GenerationRow;
import dev.halfkey.proto.server.PeerRow;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.Create;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.proto.wire.Generation;
import dev.halfkey.proto.wire.Refresh;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.keys.Caller.Target;
import dev.halfkey.server.internal.runtime.ShareCache.Loaded;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.ClientTable;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.KeyTable;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.internal.store.SharingTable.Status;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A creation, import or refresh, which ends with a pending share. Its conditions are checked before the run, to save
 * the work, and again in the transaction that stores the share.
 */
final class ShareCreationRun extends ServerRun<ServerShare> {
    private final SharingRow key;
    private final Context context;
    private final boolean creating;

    private ShareCreationRun(
            Node node,
            Target target,
            AuditRow.Builder audit,
            Round<ServerShare> first,
            SharingRow key,
            Context context) {
        super(node, target, audit, first);
        this.key = key;
        this.context = context;
        this.creating = target.generation().equals(context.generation());
    }

    static ShareCreationRun create(Node node, Caller caller, Create create, AuditRow.Builder audit) {
        audit.setKey(Wire.checkName("key", create.getName()));
        Target target = caller.target(create.getKey().getId(), create.getGeneration());
        audit.setKeyId(target.key().id());
        if (target.generation().getNumber() != 1) {
            throw Refusal.bad("A key's first generation has the number 1.");
        }
        if (Suites.find(create.getKey().getSuite()).isEmpty()) {
            throw new Refusal(Code.UNSUPPORTED, "The server lacks this scheme. Upgrade it, or choose another scheme.");
        }
        KeyInfo info = Suites.read(create.getKey());
        SharingRow key = SharingRow.newBuilder()
                .setClient(caller.name())
                .setId(target.key().id())
                .setName(create.getName())
                .setDescription(info.describe().toByteString())
                .setImported(create.getImported())
                .build();
        node.database.read(sql -> checkCreation(node, sql, target, key, info.roster()));
        ClientQuotas.checkCreation(node.database, caller.name(), node.limits.keysPerClient());
        Context context = node.shares.context(info, target.generation());
        Round<ServerShare> first = create.getImported()
                ? info.suite().serverImport(context)
                : info.suite().serverCreate(context);
        return new ShareCreationRun(node, target, audit, first, key, context);
    }

    static ShareCreationRun refresh(Node node, Caller caller, Refresh refresh, AuditRow.Builder audit) {
        Target parent = caller.target(refresh.getParent());
        Generation child = caller.target(parent.key().id(), refresh.getChild()).generation();
        if (child.getNumber() != parent.generation().getNumber() + 1) {
            throw Refusal.bad("A refresh raises the generation's number by one.");
        }
        Status standing = node.database.snapshot(sql -> checkRefresh(node, sql, parent, child, audit));
        Loaded loaded = node.shares.get(standing.key(), parent.generation(), standing.generationMillis());
        Context context = node.shares.context(loaded.info(), child);
        return new ShareCreationRun(node, parent, audit, loaded.share().refresh(context), standing.key(), context);
    }

    @Override
    boolean isSlow() {
        return context.key().suite().isSlowToCreate();
    }

    @Override
    void finish(ServerShare share, DecryptionLease.@Nullable Pass pass, Response.Builder response) {
        if (pass != null) {
            pass.settle();
        }
        byte[] encoded = share.encode();
        ByteString publicKey = ByteString.copyFrom(share.publicKey().encode());
        try {
            node.database.change(Scope.of(key.getClient()), sql -> prepare(sql, publicKey, encoded));
        } finally {
            Arrays.fill(encoded, (byte) 0);
        }
    }

    private void prepare(Sql sql, ByteString publicKey, byte[] share) {
        long now = sql.now();
        int epoch = key.getControls().getEpoch();
        if (creating) {
            checkCreation(node, sql, target, key, context.roster());
            KeyTable.insert(
                    sql,
                    key.toBuilder()
                            .setPublicKey(publicKey)
                            .setCreatedMillis(now)
                            .build());
        } else if (checkRefresh(node, sql, target, context.generation(), audit)
                        .controls()
                        .getEpoch()
                != epoch) {
            // A refresh that began before a lock must not pass for one made after the unlock.
            throw new Refusal(Code.ABORTED, "The key was locked during the refresh. Start a new one.");
        }
        GenerationRow.Builder row = GenerationRow.newBuilder()
                .setGeneration(context.generation())
                .setEpoch(epoch)
                .setCreatedMillis(now);
        GenerationTable.insert(sql, target.key(), node.store.vault().seal(sql, key, row, share));
        AuditTable.add(sql, audit, AuditTable.DONE, GenerationChanges.describe(context.generation()));
    }

    private static Generations checkCreation(Node node, Sql sql, Target target, SharingRow key, Roster roster) {
        target.caller().authorize(sql);
        checkRoster(sql, roster, node.store.identity().pin());
        SharingRow rival = SharingTable.named(sql, key.getClient(), key.getName())
                .or(() -> SharingTable.find(sql, target.key()))
                .orElse(key);
        if (rival.getDeleted()) {
            throw new Refusal(Code.FENCED, "The key's id belongs to a deleted key. Start a new creation.");
        }
        return prepared(sql, rival, null, target.generation());
    }

    private static Status checkRefresh(Node node, Sql sql, Target parent, Generation child, AuditRow.Builder audit) {
        Status standing = SigningChecks.held(sql, parent, audit);
        SigningChecks.usable(standing.key(), node.locks);
        prepared(sql, standing.key(), parent.generation(), child);
        ClientQuotas.checkFences(sql, parent.key().client());
        return standing;
    }

    private static Generations prepared(Sql sql, SharingRow key, @Nullable Generation parent, Generation child) {
        Generations state = GenerationTable.state(sql, SharingId.of(key), child);
        try {
            return state.prepare(parent, child);
        } catch (Conflict conflict) {
            throw SigningChecks.refusal(conflict.reason(), state, key);
        }
    }

    /** Without this, a client could list identities of its own as servers, and so hold enough shares by itself. */
    private static void checkRoster(Sql sql, Roster roster, Pin self) {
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
}
