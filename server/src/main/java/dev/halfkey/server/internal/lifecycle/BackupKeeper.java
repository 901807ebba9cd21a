package dev.halfkey.server.internal.lifecycle;

import dev.halfkey.internal.codec.Wire;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.recovery.Escrow;
import dev.halfkey.internal.recovery.RecoveryPublicKey;
import dev.halfkey.internal.recovery.ShareBackup;
import dev.halfkey.proto.server.GenerationRow;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.proto.wire.FetchBackups;
import dev.halfkey.proto.wire.LeaveBackup;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.lockout.KeyRestrictions;
import dev.halfkey.server.internal.runtime.AuditSubject;
import dev.halfkey.server.internal.runtime.Caller;
import dev.halfkey.server.internal.runtime.Caller.Target;
import dev.halfkey.server.internal.runtime.Refusal;
import dev.halfkey.server.internal.runtime.ShareCache;
import dev.halfkey.server.internal.runtime.SharingAccess;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.Grants;
import dev.halfkey.server.internal.store.KeyId;
import dev.halfkey.server.internal.store.RecoveryKeyTable;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.internal.store.SharingTable.Status;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Keeps a verified backup of a client's share, and hands it to whoever has the recovery key. Both can be repeated. */
public final class BackupKeeper {
    /**
     * What a request to leave a backup finds.
     *
     * @param present the sharing's recovery key so far
     */
    private record Found(Status status, Optional<RecoveryPublicKey> present, boolean stored) {}

    private final Database database;
    private final ShareCache shares;
    private final KeyRestrictions restrictions;

    /** Serves all connections of a node. */
    public BackupKeeper(Database database, ShareCache shares, KeyRestrictions restrictions) {
        this.database = database;
        this.shares = shares;
        this.restrictions = restrictions;
    }

    /** Answers a request to leave a backup. */
    public Response.Builder leave(Target target, LeaveBackup request, AuditSubject subject) throws Abort {
        RecoveryPublicKey key = new RecoveryPublicKey(request.getRecoveryKey());
        return Response.newBuilder()
                .setBackupStored(keep(target, key, request.getBackup(), subject))
                .setEscrow(request.getWantsEscrow() ? escrow(target, key, subject) : ByteString.EMPTY);
    }

    /** Stores a backup, if there is one and the server has none. Tells whether the server now has one. */
    private boolean keep(Target target, RecoveryPublicKey key, ByteString backup, AuditSubject subject) throws Abort {
        Found found = database.snapshot(sql -> check(sql, target, key));
        if (found.stored()) {
            // The earlier write may be visible here and still be missing from a standby.
            database.awaitDurable();
            return true;
        }
        if (backup.isEmpty()) {
            return false;
        }
        ShareCache.Loaded own = load(target, found.status());
        ShareBackup.verify(backup, key, own.info(), target.generation(), own.share());
        database.change(SharingTable.exclusiveScope(database, target.sharing()), sql -> {
            Found again = check(sql, target, key);
            if (!again.stored()) {
                store(sql, target, again, key, subject);
                GenerationTable.keepBackup(sql, target.sharing(), target.generation(), backup);
            }
        });
        return true;
    }

    /** Returns the server's share encrypted to the recovery key, or empty bytes unless the operator allows that. */
    private ByteString escrow(Target target, RecoveryPublicKey key, AuditSubject subject) throws Abort {
        Optional<Status> status = database.snapshot(sql -> checkEscrow(sql, target, key));
        if (status.isEmpty()) {
            return ByteString.EMPTY;
        }
        ShareCache.Loaded own = load(target, status.get());
        ByteString encrypted = new Escrow(own.info(), target.generation(), own.share(), key)
                .encrypt(own.context().self(), own.context().random());
        return database.write(SharingTable.exclusiveScope(database, target.sharing()), sql -> {
            Optional<Status> again = checkEscrow(sql, target, key);
            String detail = "server's share of " + GenerationChanges.describe(target.generation()) + " to " + key.id();
            again.ifPresent(found -> AuditTable.add(sql, subject.row(found.key()), AuditTable.DONE, detail));
            return again.isPresent() ? encrypted : ByteString.EMPTY;
        });
    }

    /** Returns the backups of the caller's sharings of a key. They change nothing, but leave an audit row. */
    public List<ByteString> fetch(Caller caller, FetchBackups request) {
        String name = Wire.checkName("key", request.getName());
        RecoveryPublicKey key = new RecoveryPublicKey(request.getRecoveryKey());
        AuditSubject subject =
                AuditSubject.of("recover", caller.name(), caller.source()).withKeyName(name);
        return subject.attempt(() -> {
            key.checkClaim(caller.pin(), name, request.getClaim());
            return database.write(Scope.of(caller.name()), sql -> {
                caller.authorize(sql);
                List<SharingRow> sharings = sharingsWith(sql, caller, name, key);
                List<ByteString> backups = backupsOf(sql, sharings, key);
                AuditTable.add(sql, subject.row(sharings.get(0)), AuditTable.DONE, "recovery key " + key.id());
                return backups;
            });
        });
    }

    private Found check(Sql sql, Target target, RecoveryPublicKey key) {
        Status status = SharingAccess.require(sql, target);
        Optional<RecoveryKeyTable.Row> row = RecoveryKeyTable.find(sql, target.sharing());
        Optional<RecoveryPublicKey> present = row.map(RecoveryKeyTable.Row::key);
        if (present.equals(Optional.of(key))) {
            return new Found(
                    status,
                    present,
                    RecoveryRules.backedUp(sql, target.sharing(), key).stream()
                            .map(GenerationRow::getGeneration)
                            .anyMatch(target.generation()::equals));
        }
        // A thief of the client could otherwise keep a way back in, and shut the user out.
        if (row.isPresent() && !row.get().mayGiveWayTo(key, status.now())) {
            throw RecoveryRules.hasAnother(status.key(), row.get().key());
        }
        return new Found(restrictions.requireUsable(sql, target), present, false);
    }

    private Optional<Status> checkEscrow(Sql sql, Target target, RecoveryPublicKey key) {
        return RecoveryKeyTable.find(sql, target.sharing())
                .filter(row -> row.escrow() && row.key().equals(key))
                .map(row -> restrictions.requireUsable(sql, target))
                .filter(status -> Grants.isOwners(status.key()));
    }

    private ShareCache.Loaded load(Target target, Status status) {
        return shares.get(status.key(), target.generation(), status.generationMillis());
    }

    private static void store(Sql sql, Target target, Found found, RecoveryPublicKey key, AuditSubject subject) {
        String detail = "backup of " + GenerationChanges.describe(target.generation());
        if (!found.present().equals(Optional.of(key))) {
            RecoveryKeyTable.set(sql, target.sharing(), key.bytes(), sql.now());
            detail = "set to " + key.id()
                    + found.present().map(old -> " in place of " + old.id()).orElse("") + ", with a " + detail;
        }
        AuditTable.add(sql, subject.row(found.status().key()), AuditTable.DONE, detail);
    }

    private static List<SharingRow> sharingsWith(Sql sql, Caller caller, String name, RecoveryPublicKey key) {
        List<SharingRow> own = SharingTable.named(sql, caller.name(), name).stream()
                .flatMap(any -> SharingTable.of(sql, KeyId.of(any)).stream())
                .filter(sharing -> sharing.getClient().equals(caller.name())
                        && sharing.getName().equals(name))
                .toList();
        if (own.isEmpty()) {
            throw new Refusal(
                    Code.NO_SUCH_KEY,
                    "The client " + caller.name() + " has no key named " + name + ". Check the name, and that this"
                            + " home is enrolled under the name that the lost one had.");
        }
        List<SharingRow> covered = own.stream()
                .filter(sharing ->
                        RecoveryRules.keyOf(sql, SharingId.of(sharing)).equals(Optional.of(key)))
                .toList();
        if (covered.isEmpty()) {
            throw new Refusal(
                    Code.REFUSED,
                    "The key " + name + " has another recovery key than " + key.id() + ", or none. Use the file"
                            + " that covers it, or restore a backup of the home.");
        }
        return covered;
    }

    private List<ByteString> backupsOf(Sql sql, List<SharingRow> sharings, RecoveryPublicKey key) {
        List<ByteString> backups = new ArrayList<>();
        for (SharingRow sharing : sharings) {
            // A sharing that a resharing has replaced counts too, since the new one may have no backup yet.
            restrictions.requireUnrestricted(sql, sharing);
            RecoveryRules.backedUp(sql, SharingId.of(sharing), key).forEach(row -> backups.add(row.getClientBackup()));
        }
        if (backups.isEmpty()) {
            throw new Refusal(
                    Code.REFUSED,
                    "The server's backup of the client's share of "
                            + sharings.get(0).getName() + " is damaged or"
                            + " missing. Ask its operator to restore the server's latest backup.");
        }
        return backups;
    }
}
