package dev.halfkey.server.internal.admin;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.common.FileErrors;
import dev.halfkey.common.PrivateFiles;
import dev.halfkey.internal.seal.SealingKey;
import dev.halfkey.proto.server.AuditOrigin;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.server.AuditStart;
import dev.halfkey.proto.server.BackupChunk;
import dev.halfkey.proto.server.BackupHead;
import dev.halfkey.proto.server.BackupKey;
import dev.halfkey.proto.server.GenerationRow;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.Generation;
import dev.halfkey.server.internal.approval.ApprovalBackup;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.database.SettingsTable;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.store.AuditStartTable;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.BackupTable;
import dev.halfkey.server.internal.store.ClientTable;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.KeyTable;
import dev.halfkey.server.internal.store.LastSeenTable;
import dev.halfkey.server.internal.store.PeerBanTable;
import dev.halfkey.server.internal.store.RecoveryKeyTable;
import dev.halfkey.server.internal.store.ReplacedPinTable;
import dev.halfkey.server.internal.store.RestoreState;
import dev.halfkey.server.internal.store.RowTag;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.Store;
import dev.halfkey.server.internal.store.TableCheck;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.UnsafeByteOperations;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

/**
 * Writes all that a new machine needs, as it was at one instant, without holding up the server.
 *
 * <p>For a share that does not open, it takes the good copy from the backup that it replaces. If there is none, it
 * copies the share still sealed, so that the key is restored as damaged and another backup can repair it.
 */
public final class Backup {
    private final Store store;
    private final Path file;
    private final EarlierBackup earlier;
    private final List<SharingRow> damaged = new ArrayList<>();
    private final List<SharingRow> withoutGoodCopy = new ArrayList<>();
    private ByteString fingerprint = ByteString.EMPTY;

    /** What is wrong with the tables. Pruning the log by hand, as users of 1.0.0 had to, must not stop backups. */
    private List<String> tableProblems = List.of();

    private long keys;

    private Backup(Store store, Path file, char[] passphrase) {
        this.store = store;
        this.file = file;
        this.earlier = new EarlierBackup(file, passphrase);
    }

    /** Writes the file, and returns how many keys it holds. If anything is damaged, it fails after writing it. */
    public static long write(Store store, Path file, char[] passphrase) {
        Backup backup = new Backup(store, file, passphrase);
        backup.earlier.requireReplaceable(store);
        try {
            PrivateFiles.replace(file, out -> store.database().snapshot(sql -> backup.stream(sql, out, passphrase)));
        } catch (IOException e) {
            throw FileErrors.of(ErrorCode.BAD_INPUT, "write", file, e);
        } catch (UncheckedIOException e) {
            throw FileErrors.of(ErrorCode.BAD_INPUT, "write", file, new IOException(e.getMessage(), e));
        }
        List<String> damaged = backup.damagedNames();
        store.database().change(Scope.of(""), sql -> {
            BackupTable.add(sql, backup.fingerprint);
            Control.record(
                    sql,
                    "backup",
                    "",
                    "keys: " + backup.keys + (damaged.isEmpty() ? "" : ", damaged: " + damaged.size()));
        });
        DamagedKeys.report(
                damaged,
                "All else was backed up to " + file
                        + (backup.withoutGoodCopy.isEmpty()
                                ? ", which keeps its good copy of each damaged share. Restore it to repair them."
                                : ", which lacks a good copy of at least one damaged share. Keep the older backups,"
                                        + " and restore one from before the damage.")
                        + (backup.tableProblems.isEmpty()
                                ? ""
                                : " The store does not verify either. " + RowTag.WAY_OUT));
        if (!backup.tableProblems.isEmpty()) {
            throw backup.unverified("The backup in " + file + " has those rows too, so keep the older backups.");
        }
        return backup.keys;
    }

    private long stream(Sql sql, OutputStream out, char[] passphrase) {
        if (RestoreState.isUnfinished(sql)) {
            throw RestoreState.unfinished(store.keyFile().dir());
        }
        BackupHead head = BackupHead.newBuilder()
                .setAddress(SettingsTable.get(sql, SettingsTable.ADDRESS).orElse(""))
                .setCreatedMillis(sql.now())
                .setKeyFileProtected(store.keyFile().isProtected())
                .setSecrets(store.keyFile().read().toBuilder().clearTagged())
                .setTagged(true)
                .setChunkKey(store.randomBytes(SealingKey.LENGTH))
                .build();
        keys = KeyTable.liveCount(sql);
        BackupFile.Writer writer = new BackupFile.Writer(out, suitsFirstRelease(sql), head, passphrase, store.random());
        fingerprint = writer.fingerprint();
        writer.add(BackupChunk.newBuilder()
                .addAllClients(ClientTable.all(sql))
                .putAllLastSeen(LastSeenTable.all(sql))
                .addAllPeers(ClientTable.authenticPeers(sql))
                .addAllPeerBans(PeerBanTable.all(sql))
                .addAllReplacedPins(ReplacedPinTable.authentic(sql)));
        PolicyControl.saved(sql)
                .ifPresent(policy -> writer.add(BackupChunk.newBuilder().setPolicy(policy)));
        Pages.endedGrants(sql, page -> writer.add(BackupChunk.newBuilder().addAllEndedGrants(page)));
        Pages.fences(sql, page -> writer.add(BackupChunk.newBuilder().addAllFences(page)));
        Pages.sharings(sql, page -> {
            BackupChunk.Builder chunk = BackupChunk.newBuilder();
            for (SharingRow key : page) {
                BackupKey saved = opened(sql, key);
                if (BackupFile.isWhole(saved)) {
                    chunk.addKeys(saved);
                } else {
                    damaged.add(key);
                }
            }
            writer.add(chunk);
        });
        addDamagedKeys(sql, writer);
        ApprovalBackup.read(sql, page -> writer.add(BackupChunk.newBuilder().addAllApprovals(page)));
        addAudit(sql, writer, head.getCreatedMillis());
        if (!tableProblems.isEmpty() && !earlier.isAbsent()) {
            throw unverified("No backup was written, because " + file + " may be from before that. Keep it, and choose"
                    + " another file.");
        }
        writer.add(BackupChunk.newBuilder().setLast(true));
        return keys;
    }

    /** A restore tags every row anew, so the backup must say if the store did not verify. */
    private void addAudit(Sql sql, BackupFile.Writer writer, long millis) {
        BackupChunk.Builder chunk = BackupChunk.newBuilder();
        AuditStart start = AuditStartTable.get(sql);
        if (start.getLastId() > 0) {
            chunk.setAuditStart(start);
        }
        Pages.audit(sql, page -> {
            writer.add(chunk.addAllAudit(page));
            chunk.clear();
        });
        List<String> problems = AuditProof.problems(sql);
        if (!problems.isEmpty()) {
            tableProblems = TableCheck.problemsBesideDamagedShares(sql);
            writer.add(chunk.addAudit(AuditRow.newBuilder()
                    .setMillis(millis)
                    .setAction("backup")
                    .setOutcome(AuditTable.ABORTED)
                    .setOrigin(AuditOrigin.DAMAGE_NOTE)
                    .setDetail("The store did not verify when it was backed up. " + String.join(" ", problems))));
        }
    }

    private SigningException unverified(String outcome) {
        return new SigningException(
                ErrorCode.DAMAGED_STORE,
                "The store does not verify. " + String.join(" ", tableProblems) + " " + outcome + " " + RowTag.WAY_OUT);
    }

    /**
     * Release 1.0.0 would take another user's sharing for a key of their own and a damaged share for a good one, and
     * would drop a policy file, a recovery key or watermarks.
     */
    private boolean suitsFirstRelease(Sql sql) {
        if (store.keyFile().isProtected()) {
            // It would also restore the master key in the clear.
            return false;
        }
        if (!store.formerPins().isEmpty() || !ReplacedPinTable.authentic(sql).isEmpty()) {
            // It would take the pins on a roster for the current ones, and so accept a stolen identity.
            return false;
        }
        if (PolicyControl.saved(sql)
                .filter(policy -> !policy.getText().isEmpty())
                .isPresent()) {
            return false;
        }
        AtomicBoolean suits = new AtomicBoolean(!AuditTable.hasOtherUsers(sql));
        Pages.sharings(
                sql,
                page -> suits.set(suits.get()
                        && page.stream()
                                .allMatch(sharing -> BackupRows.suitsFirstRelease(sharing)
                                        && RecoveryKeyTable.authentic(sql, SharingId.of(sharing))
                                                .isEmpty()
                                        && !store.vault().isDamaged(sql, sharing))));
        return suits.get();
    }

    /** Opening every share proves that the backup is usable, and frees it from later rotations. */
    private BackupKey opened(Sql sql, SharingRow key) {
        BackupKey.Builder saved = GrantMerge.save(sql, BackupKey.newBuilder().setKey(BackupRows.toSaved(key)));
        for (GenerationRow row : GenerationTable.of(sql, SharingId.of(key))) {
            saved.addGenerations(store.vault()
                    .tryOpen(sql, key, row)
                    .map(share -> withShare(row, UnsafeByteOperations.unsafeWrap(share)))
                    .orElseGet(() -> stillSealed(row)));
        }
        return saved.build();
    }

    private void addDamagedKeys(Sql sql, BackupFile.Writer writer) {
        Map<SharingId, BackupKey> copies = new HashMap<>();
        try {
            if (!damaged.isEmpty()) {
                copies.putAll(
                        earlier.copiesOf(damaged.stream().map(SharingId::of).collect(Collectors.toSet())));
            }
        } catch (SigningException e) {
            DamagedKeys.report(
                    damagedNames(),
                    "No backup was written, because " + file + " may hold the only good copy and cannot be read with"
                            + " this passphrase. Choose another file.");
        }
        for (SharingRow key : damaged) {
            BackupKey copy = copies.getOrDefault(SharingId.of(key), BackupKey.getDefaultInstance());
            BackupKey saved = repaired(opened(sql, key), copy);
            if (!BackupFile.isWhole(saved)) {
                if (!goodGenerations(saved).containsAll(goodGenerations(copy))) {
                    DamagedKeys.report(
                            damagedNames(),
                            "No backup was written, because " + file + " holds a good share of " + DamagedKeys.name(key)
                                    + " that the new one would lack. Keep it, and choose another file.");
                }
                withoutGoodCopy.add(key);
            }
            writer.add(BackupChunk.newBuilder().addKeys(saved));
        }
    }

    private static BackupKey repaired(BackupKey key, BackupKey copy) {
        BackupKey.Builder repaired = key.toBuilder();
        for (int i = 0; i < key.getGenerationsCount(); i++) {
            GenerationRow row = key.getGenerations(i);
            Optional<GenerationRow> good = copy.getGenerationsList().stream()
                    .filter(other -> BackupRows.isCopyOf(other, row)
                            && !goodGenerations(key).contains(other.getGeneration()))
                    .findAny();
            if (BackupFile.isDamaged(row) && good.isPresent()) {
                repaired.setGenerations(
                        i,
                        withShare(row, good.get().getShare()).toBuilder()
                                .setGeneration(good.get().getGeneration()));
                // A share is bound to these, so they may be where the damage is.
                repaired.getKeyBuilder()
                        .setName(copy.getKey().getName())
                        .setDescription(copy.getKey().getDescription());
            }
        }
        return repaired.build();
    }

    private static List<Generation> goodGenerations(BackupKey saved) {
        return saved.getGenerationsList().stream()
                .filter(row -> !BackupFile.isDamaged(row))
                .map(GenerationRow::getGeneration)
                .toList();
    }

    /** An empty id would mark the sealed bytes as a share that opened. */
    private static GenerationRow stillSealed(GenerationRow row) {
        return row.getMasterKeyId().isEmpty()
                ? row.toBuilder()
                        .setMasterKeyId(ByteString.copyFrom(new byte[1]))
                        .build()
                : row;
    }

    private static GenerationRow withShare(GenerationRow row, ByteString share) {
        return row.toBuilder().clearMasterKeyId().setShare(share).build();
    }

    private List<String> damagedNames() {
        return damaged.stream().map(DamagedKeys::name).distinct().toList();
    }
}
