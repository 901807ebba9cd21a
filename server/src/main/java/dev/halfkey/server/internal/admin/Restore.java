package dev.halfkey.server.internal.admin;

import dev.halfkey.internal.identity.Pin;
import dev.halfkey.proto.server.AuditOrigin;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.server.AuditStart;
import dev.halfkey.proto.server.BackupChunk;
import dev.halfkey.proto.server.BackupHead;
import dev.halfkey.proto.server.BackupKey;
import dev.halfkey.proto.server.ClientRow;
import dev.halfkey.proto.server.FenceRow;
import dev.halfkey.proto.server.GrantRow;
import dev.halfkey.proto.server.PeerRow;
import dev.halfkey.proto.server.ServerSecrets;
import dev.halfkey.server.internal.approval.ApprovalBackup;
import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.database.SettingsTable;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.database.StoreFailure;
import dev.halfkey.server.internal.store.AuditStartTable;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.ClientTable;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.LastSeenTable;
import dev.halfkey.server.internal.store.MasterKeyFile;
import dev.halfkey.server.internal.store.PeerBanTable;
import dev.halfkey.server.internal.store.RemovedPeerTable;
import dev.halfkey.server.internal.store.RestoreState;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.internal.store.Store;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Merges a backup into a store, which may be new or in use. It only adds, and where the two disagree on whether to
 * refuse, it refuses. Each chunk is one transaction, and running it again finishes a restore that was cut short.
 *
 * <p>Until the last transaction, no node starts and no backup is taken. Nodes that are running go on serving, so keys
 * come last: none appears before the revocations, fences and past signatures that restrict it.
 */
public final class Restore {
    /**
     * What the operator should know.
     *
     * @param notes a line for each thing that is other than the backup has it
     * @param damaged the keys that are still damaged, because the backup has no good copy
     */
    public record Result(List<String> notes, List<String> damaged) {}

    private final Store store;

    /** The last audit row from before the restore. Only those up to it can be copies of the backup's. */
    private final long lastEntry;

    private final long backupMillis;
    private final boolean tagged;

    private Restore(Store store, BackupHead head) {
        this.store = store;
        this.backupMillis = head.getCreatedMillis();
        this.tagged = head.getTagged();
        this.lastEntry = store.database().read(AuditTable::lastId);
    }

    /** Restores a backup. A folder that has replaced the backup's identity keeps its own. */
    public static Result run(MasterKeyFile keyFile, @Nullable String jdbcUrl, BackupFile backup) {
        ServerSecrets saved = backup.head().getSecrets();
        ServerSecrets held = keyFile.exists() ? keyFile.read() : saved;
        if (IdentityReplacement.hasReplaced(held, saved)) {
            return run(
                    keyFile,
                    jdbcUrl,
                    backup,
                    held,
                    List.of("The folder had already replaced the backup's identity. It keeps the one that it has."));
        }
        return run(
                keyFile,
                jdbcUrl,
                backup,
                saved,
                held.getIdentity().equals(saved.getIdentity())
                        ? List.of()
                        : List.of("The folder took on the backup's identity. Restart any server that runs on it."));
    }

    /** Restores a backup under these secrets, and adds to some notes. */
    static Result run(
            MasterKeyFile keyFile,
            @Nullable String jdbcUrl,
            BackupFile backup,
            ServerSecrets secrets,
            List<String> firstNotes) {
        List<String> notes = new ArrayList<>(firstNotes);
        BackupHead head = backup.head().toBuilder().setSecrets(secrets).build();
        List<String> damaged = new ArrayList<>();
        try (Store store = Store.openForRestore(keyFile, jdbcUrl, head)) {
            Restore restore = new Restore(store, backup.head());
            Database database = store.database();
            backup.forEach(
                    chunk -> notes.addAll(database.write(Scope.ALL, sql -> restore.mergeAllButKeys(sql, chunk))));
            backup.forEach(chunk -> {
                if (chunk.getKeysCount() > 0) {
                    notes.addAll(database.write(Scope.ALL, sql -> restore.mergeKeys(sql, chunk)));
                    damaged.addAll(database.read(sql -> restore.stillDamaged(sql, chunk)));
                }
            });
            database.change(Scope.ALL, sql -> restore.finish(sql, backup));
            // A grant that the backup shows as ended has lost its shares.
            database.scrub();
        } catch (StoreFailure e) {
            throw e.forOperator();
        }
        if (!damaged.isEmpty()) {
            notes.add(DamagedKeys.describe(damaged) + " The backup has no good copy.");
        }
        return new Result(
                notes.stream().distinct().toList(), damaged.stream().distinct().toList());
    }

    /**
     * Lets a store be used although a restore into it is unfinished. The keys that it has restored are safe to use,
     * since they came after all that restricts them.
     *
     * @return when the backup of that restore was taken
     */
    public static Instant abandon(Store store) {
        return store.database().write(Scope.ALL, sql -> {
            Instant taken = RestoreState.abandon(sql)
                    .orElseThrow(() -> Control.bad("No restore into "
                            + store.keyFile().dir() + " is unfinished. Check the server's folder and database."));
            AuditTable.add(
                    sql,
                    AuditTable.byOperator(AuditRow.newBuilder().setAction("restore")),
                    AuditTable.ABORTED,
                    "abandoned backup of " + taken);
            return taken;
        });
    }

    private List<String> mergeKeys(Sql sql, BackupChunk chunk) {
        List<String> notes = new ArrayList<>();
        boolean wholeLog = tagged && AuditStartTable.get(sql).getLastId() == 0;
        for (BackupKey saved : chunk.getKeysList()) {
            BackupKey.Builder key = saved.toBuilder();
            if (!wholeLog) {
                key.getKeyBuilder()
                        .getControlsBuilder()
                        .setUnlogged(saved.getKey().getControls().getSignatures());
            }
            GrantMerge.merge(sql, store.vault(), key.build(), notes);
        }
        return notes;
    }

    private List<String> stillDamaged(Sql sql, BackupChunk chunk) {
        return chunk.getKeysList().stream()
                .flatMap(saved -> SharingTable.find(sql, SharingId.of(saved.getKey())).stream())
                .filter(key -> store.vault().isDamaged(sql, key))
                .map(DamagedKeys::name)
                .toList();
    }

    private void finish(Sql sql, BackupFile backup) {
        Pin pin = store.identity().pin();
        if (!pin.equals(backup.pin()) && !RestoreState.hasFinishedAny(sql)) {
            Control.record(sql, "replace-identity", "", pin + " replaces " + backup.pin());
        }
        String address = backup.head().getAddress();
        if (!address.isEmpty() && SettingsTable.get(sql, SettingsTable.ADDRESS).isEmpty()) {
            SettingsTable.put(sql, SettingsTable.ADDRESS, address);
        }
        RestoreState.finish(sql, backupMillis);
        Control.record(sql, "restore", "", "backup of " + Instant.ofEpochMilli(backupMillis));
    }

    private List<String> mergeAllButKeys(Sql sql, BackupChunk chunk) {
        List<String> notes = new ArrayList<>();
        if (chunk.hasPolicy()) {
            PolicyControl.merge(sql, chunk.getPolicy()).ifPresent(notes::add);
        }
        for (ClientRow client : chunk.getClientsList()) {
            mergeClient(sql, client).ifPresent(notes::add);
        }
        chunk.getLastSeenMap().forEach((client, millis) -> LastSeenTable.raise(sql, client, millis));
        chunk.getReplacedPinsList().forEach(row -> new PeerReplacement(store).merge(sql, row));
        for (PeerRow peer : chunk.getPeersList()) {
            mergePeer(sql, peer).ifPresent(notes::add);
        }
        chunk.getPeerBansList().forEach(ban -> PeerBanTable.merge(sql, ban));
        for (GrantRow ended : chunk.getEndedGrantsList()) {
            GrantMerge.mergeEnded(sql, ended).ifPresent(notes::add);
        }
        chunk.getApprovalsList().forEach(request -> ApprovalBackup.merge(sql, request));
        for (FenceRow fence : chunk.getFencesList()) {
            SharingId key = new SharingId(fence.getClient(), fence.getKey().getKeyId());
            GenerationTable.fence(sql, key, fence.getKey().getGeneration());
            if (fence.getAbandoned()) {
                GenerationTable.abandon(sql, key, fence.getKey().getGeneration());
            }
        }
        mergeAudit(sql, chunk);
        chunk.getAuditList().stream()
                .filter(row -> row.getOrigin() == AuditOrigin.DAMAGE_NOTE)
                .forEach(row -> notes.add(row.getDetail() + " Run 'halfkey-server audit --verify'."));
        return notes;
    }

    /** An empty log takes the backup's ids and start, so that checkpoints still match. Pruned rows stay pruned. */
    private void mergeAudit(Sql sql, BackupChunk chunk) {
        if (chunk.hasAuditStart() && AuditTable.lastId(sql) == 0) {
            AuditStartTable.putUnlinked(sql, chunk.getAuditStart());
        }
        AuditStart start = AuditStartTable.get(sql);
        for (AuditRow row : chunk.getAuditList()) {
            boolean pruned =
                    row.getId() > 0 && row.getId() <= start.getLastId() && row.getMillis() <= start.getLatestMillis();
            if (!pruned && (lastEntry == 0 || !AuditTable.contains(sql, row, lastEntry))) {
                AuditRow.Builder copy =
                        tagged ? row.toBuilder() : row.toBuilder().setOrigin(AuditOrigin.FOUND);
                AuditTable.add(sql, copy, row.getOutcome(), row.getDetail());
            }
        }
    }

    private Optional<String> mergePeer(Sql sql, PeerRow saved) {
        if (ClientTable.authenticPeers(sql).stream()
                .anyMatch(known -> known.getName().equals(saved.getName()))) {
            return Optional.empty();
        }
        // If a later backup was restored and the peer is not here, it was removed before that backup was taken.
        if (RemovedPeerTable.wasRemovedSince(sql, saved.getName(), backupMillis)
                || RestoreState.isSuperseded(sql, backupMillis)) {
            return Optional.of("Peer " + saved.getName() + " stays removed.");
        }
        ClientTable.putPeer(
                sql,
                saved.getName(),
                store.replacements(sql).current(new Pin(saved.getPin())).bytes());
        return Optional.empty();
    }

    private static Optional<String> mergeClient(Sql sql, ClientRow saved) {
        ClientRow live = ClientTable.find(sql, saved.getName()).orElse(saved);
        String client = "Client " + saved.getName();
        if (live.getEnrolledMillis() > saved.getEnrolledMillis()) {
            // The backup's TLS key may be the very one that was stolen.
            return Optional.of(client + " has enrolled again since the backup, and keeps that enrolment.");
        }
        if (ClientTable.find(sql, new Pin(saved.getPin()))
                .filter(other -> !other.getName().equals(saved.getName()))
                .isPresent()) {
            return Optional.of(client + " was not restored: its TLS key is now another client's. Invite it again.");
        }
        ClientTable.put(
                sql,
                saved.toBuilder()
                        .setRevoked(saved.getRevoked() || live.getRevoked())
                        .build());
        return live.getRevoked() && !saved.getRevoked() ? Optional.of(client + " stays revoked.") : Optional.empty();
    }
}
