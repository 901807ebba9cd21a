package dev.halfkey.server.internal.admin;

import dev.halfkey.proto.server.BackupKey;
import dev.halfkey.proto.server.GenerationRow;
import dev.halfkey.proto.server.KeyControls;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.lockout.LockoutRules;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.KeyTable;
import dev.halfkey.server.internal.store.ShareSealer;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Restores one key. No share is erased, and no retired one comes back while a newer one is here. */
final class KeyMerge {
    private static final Comparator<GenerationRow> AGE = Comparator.<GenerationRow>comparingLong(
                    row -> row.getGeneration().getNumber())
            .thenComparingLong(GenerationRow::getCreatedMillis);

    private final Sql sql;
    private final ShareSealer vault;
    private final SharingRow saved;
    private final List<GenerationRow> savedRows;
    private final SharingId id;
    private final List<String> notes;

    KeyMerge(Sql sql, ShareSealer vault, BackupKey key, List<String> notes) {
        this.sql = sql;
        this.vault = vault;
        this.saved = key.getKey();
        this.savedRows = key.getGenerationsList();
        this.id = SharingId.of(saved);
        this.notes = notes;
    }

    void run() {
        SharingRow live = SharingTable.find(sql, id).orElse(null);
        boolean absent = live == null || live.getDeleted();
        if (absent
                && !saved.getDeleted()
                && SharingTable.named(sql, id.client(), saved.getName()).isPresent()) {
            note("was not restored: another key has its name. Restore into a new folder to reach it.");
            return;
        }
        if (live != null && !isSameKey(live) && !repairRow(live)) {
            note("was not restored: another key has its id. Restore into a new folder to reach it.");
            return;
        }
        if (live == null) {
            KeyTable.insert(sql, saved);
            KeyTable.setControls(sql, id, saved.getControls());
        } else {
            mergeGuard(live.getControls());
            if (live.getDeleted() && !saved.getDeleted()) {
                KeyTable.setDeleted(sql, id, false);
                note("was deleted after the backup, and is back.");
            } else if (saved.getDeleted() && !live.getDeleted()) {
                note("is deleted in the backup, and was kept.");
            }
        }
        savedRows.stream().filter(copy -> !BackupFile.isDamaged(copy)).forEach(this::repair);
        mergeGenerations();
    }

    /** Puts the backup's copy in place of a share that no longer opens. Whether it is committed stays as it is here. */
    private void repair(GenerationRow copy) {
        Optional<GenerationRow> damaged = GenerationTable.find(sql, id, copy.getGeneration())
                .filter(held -> held.getCreatedMillis() == copy.getCreatedMillis() && !vault.opens(sql, saved, held));
        if (damaged.isPresent()) {
            GenerationTable.erase(sql, id, copy.getGeneration());
            insert(damaged.get().toBuilder(), copy);
            note("had a damaged share of generation " + copy.getGeneration().getNumber() + ", which is repaired.");
        }
    }

    /** Replaces a key's row if it is damaged, which shows in that its shares open only under the backup's row. */
    private boolean repairRow(SharingRow live) {
        boolean damaged = GenerationTable.of(sql, id).stream()
                .anyMatch(row -> !vault.opens(sql, live, row) && vault.opens(sql, saved, row));
        boolean nameTaken = SharingTable.named(sql, id.client(), saved.getName())
                .filter(other -> !other.getId().equals(id.id()))
                .isPresent();
        if (!damaged || nameTaken) {
            return false;
        }
        SharingTable.remove(sql, id);
        KeyTable.insert(sql, saved.toBuilder().setDeleted(live.getDeleted()).build());
        note("had a damaged name or description, which is repaired.");
        return true;
    }

    private boolean isSameKey(SharingRow live) {
        return live.getName().equals(saved.getName())
                && live.getDescription().equals(saved.getDescription())
                && live.getPublicKey().equals(saved.getPublicKey());
    }

    private void mergeGuard(KeyControls live) {
        KeyControls merged = LockoutRules.merge(live, saved.getControls());
        KeyTable.setControls(sql, id, merged);
        if (LockoutRules.isLocked(live) && !LockoutRules.isLocked(saved.getControls())) {
            note("stays locked.");
        }
        if (live.getDisabled() != saved.getControls().getDisabled()) {
            note(live.getDisabled() ? "stays disabled." : "is disabled again, as in the backup.");
        }
        if (merged.hasPerHour() && !live.hasPerHour()) {
            note("has the backup's hourly limit again.");
        }
    }

    private void mergeGenerations() {
        List<GenerationRow> live = GenerationTable.of(sql, id);
        Optional<GenerationRow> active = active(live);
        boolean added = false;
        // Committed generations go first, in their order, since one of them may be what is pending here.
        for (GenerationRow row : savedRows) {
            if (row.getPosition() > 0 && isNewer(row, active)) {
                Optional<GenerationRow> held = GenerationTable.find(sql, id, row.getGeneration());
                if (held.isEmpty()) {
                    insertPending(row);
                }
                if (held.isEmpty() || held.get().getPosition() == 0) {
                    GenerationTable.commit(sql, id, row.getGeneration(), row.getConfirmation());
                    added = true;
                }
            }
        }
        for (GenerationRow row : savedRows) {
            if (row.getPosition() == 0
                    && isNewer(row, active)
                    && GenerationTable.of(sql, id).stream()
                            .noneMatch(held -> held.getPosition() == 0
                                    || held.getGeneration().equals(row.getGeneration()))) {
                insertPending(row);
            }
        }
        if (active.isPresent() && !saved.getDeleted()) {
            long number = active.get().getGeneration().getNumber();
            if (added) {
                note("moved on from generation " + number + ", which still signs until the next refresh.");
            } else if (active(savedRows)
                    .filter(row -> AGE.compare(row, active.get()) >= 0)
                    .isEmpty()) {
                note("keeps generation " + number + ", which is newer than the backup's.");
            }
        }
    }

    private void insertPending(GenerationRow row) {
        insert(row.toBuilder().setPosition(0), row);
    }

    private void insert(GenerationRow.Builder row, GenerationRow copy) {
        if (BackupFile.isDamaged(copy)) {
            GenerationTable.insert(sql, id, row.build());
            return;
        }
        byte[] share = copy.getShare().toByteArray();
        GenerationTable.insert(sql, id, vault.seal(sql, saved, row, share));
        Arrays.fill(share, (byte) 0);
    }

    private void note(String text) {
        notes.add("Key " + id.client() + "/" + saved.getName() + " " + text);
    }

    private static boolean isNewer(GenerationRow row, Optional<GenerationRow> active) {
        return active.isEmpty() || AGE.compare(row, active.get()) > 0;
    }

    private static Optional<GenerationRow> active(List<GenerationRow> rows) {
        return rows.stream()
                .filter(row -> row.getPosition() > 0)
                .max(Comparator.comparingLong(GenerationRow::getPosition));
    }
}
