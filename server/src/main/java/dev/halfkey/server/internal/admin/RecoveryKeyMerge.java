package dev.halfkey.server.internal.admin;

import dev.halfkey.internal.recovery.RecoveryPublicKey;
import dev.halfkey.internal.recovery.ShareBackup;
import dev.halfkey.proto.server.BackupKey;
import dev.halfkey.proto.server.GenerationRow;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.RecoveryKeyTable;
import dev.halfkey.server.internal.store.SharingId;
import java.util.List;

/** Backs up and restores a sharing's recovery key, and the client's backup. Approvals of another key are left out. */
final class RecoveryKeyMerge {
    private RecoveryKeyMerge() {}

    /** Adds the recovery key. One whose row was changed is left out, so that no restore makes it valid. */
    static BackupKey.Builder save(Sql sql, BackupKey.Builder saved) {
        RecoveryKeyTable.authentic(sql, SharingId.of(saved.getKey()))
                .ifPresent(row -> saved.setRecoveryKey(row.publicKey())
                        .setRecoveryKeyMillis(row.setMillis())
                        .setEscrow(row.escrow()));
        return saved;
    }

    /** Keeps the later recovery key, since the earlier may have been stolen, and the last whole backup for it. */
    static void merge(Sql sql, BackupKey saved, List<String> notes) {
        if (saved.getRecoveryKey().isEmpty()) {
            return;
        }
        SharingId id = SharingId.of(saved.getKey());
        RecoveryKeyTable.Row live = RecoveryKeyTable.authentic(sql, id).orElse(null);
        if (live == null || live.setMillis() < saved.getRecoveryKeyMillis()) {
            RecoveryKeyTable.set(sql, id, saved.getRecoveryKey(), saved.getRecoveryKeyMillis());
            RecoveryKeyTable.setEscrow(sql, RecoveryKeyTable.find(sql, id).orElseThrow(), saved.getEscrow());
        } else if (live.escrow() && !saved.getEscrow() && live.publicKey().equals(saved.getRecoveryKey())) {
            // Neither side knows which of them is later, and a share that has been given cannot be taken back.
            RecoveryKeyTable.setEscrow(sql, live, false);
            notes.add("Key " + DamagedKeys.name(saved.getKey()) + " is no longer in escrow, as in the backup.");
        }
        RecoveryPublicKey key = RecoveryKeyTable.find(sql, id).orElseThrow().key();
        GenerationTable.of(sql, id).stream()
                .map(row -> ShareBackup.isIntact(row.getClientBackup(), key) ? row : savedCopy(saved, row))
                .filter(row -> ShareBackup.isIntact(row.getClientBackup(), key))
                .reduce((earlier, later) -> later)
                .ifPresent(row -> GenerationTable.keepBackup(sql, id, row.getGeneration(), row.getClientBackup()));
    }

    private static GenerationRow savedCopy(BackupKey saved, GenerationRow live) {
        return saved.getGenerationsList().stream()
                .filter(row -> row.getGeneration().equals(live.getGeneration()))
                .findAny()
                .orElse(live);
    }
}
