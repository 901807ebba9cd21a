package dev.halfkey.server.internal.admin;

import dev.halfkey.internal.cometbft.Watermarks;
import dev.halfkey.proto.server.BackupKey;
import dev.halfkey.proto.server.GenerationRow;
import dev.halfkey.proto.server.KeyControls;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.lockout.LockoutRules;
import dev.halfkey.server.internal.policy.Usage;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.KeyId;
import dev.halfkey.server.internal.store.KeyTable;
import dev.halfkey.server.internal.store.KeyWatermarks;
import dev.halfkey.server.internal.store.ShareSealer;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Restores one sharing and its key. No share is erased, and no retired one comes back while a newer one is here. */
final class KeyMerge {
    private static final Comparator<GenerationRow> AGE = Comparator.<GenerationRow>comparingLong(
                    row -> row.getGeneration().getNumber())
            .thenComparingLong(GenerationRow::getCreatedMillis);

    private final Sql sql;
    private final ShareSealer vault;
    private final SharingRow saved;

    /** What a key that is here takes from the backup. A row that had been changed can only disable it. */
    private final KeyControls savedControls;

    private final List<GenerationRow> savedRows;
    private final SharingId id;
    private final KeyId keyId;
    private final List<String> notes;

    KeyMerge(Sql sql, ShareSealer vault, BackupKey key, List<String> notes) {
        this.sql = sql;
        this.vault = vault;
        this.saved = key.getKey();
        this.savedControls = saved.getControls().getTampered()
                ? KeyControls.newBuilder().setDisabled(true).build()
                : saved.getControls();
        this.savedRows = key.getGenerationsList();
        this.id = SharingId.of(saved);
        this.keyId = KeyId.of(saved);
        this.notes = notes;
    }

    void run() {
        SharingRow live = SharingTable.find(sql, id).orElse(null);
        SharingRow key = SharingTable.of(sql, keyId).stream().findFirst().orElse(null);
        SharingRow named = key == null ? saved : key;
        if ((key == null || key.getDeleted())
                && !saved.getDeleted()
                && SharingTable.owned(sql, named.getOwner(), named.getKeyName()).isPresent()) {
            note("was not restored: another key has its name. Restore into a new folder to reach it.");
            return;
        }
        if ((key != null && !key.getPublicKey().equals(saved.getPublicKey()))
                || (live != null && !isSameSharing(live) && !repairRow(live))) {
            note("was not restored: another key has its id. Restore into a new folder to reach it.");
            return;
        }
        if (live != null && SharingTable.isRetired(sql, live) && !savedRows.isEmpty()) {
            mergeControls(live);
            noteOfSharing("was reshared after the backup, and its old shares stay erased.");
            return;
        }
        if (key == null) {
            KeyTable.insert(sql, saved);
            KeyTable.setControls(sql, keyId, saved.getControls());
        } else {
            mergeKey(key);
            if (live == null) {
                SharingTable.insert(sql, saved);
            } else {
                mergeLock(live);
                mergeReplaced(live);
            }
        }
        KeyTable.markUnlogged(sql, keyId, savedControls.getUnlogged());
        savedRows.forEach(this::repair);
        mergeGenerations();
    }

    /** Puts the backup's copy in place of a share that no longer opens. Whether it is committed stays as it is here. */
    private void repair(GenerationRow copy) {
        Optional<GenerationRow> damaged =
                GenerationTable.find(sql, id, copy.getGeneration())
                        .map(List::of)
                        .orElseGet(() -> GenerationTable.of(sql, id))
                        .stream()
                        .filter(held -> BackupRows.isCopyOf(copy, held) && !vault.opens(sql, saved, held))
                        .findFirst();
        if (damaged.isPresent()) {
            GenerationTable.erase(sql, id, damaged.get().getGeneration());
            insert(damaged.get().toBuilder().setGeneration(copy.getGeneration()), copy);
            noteOfSharing(
                    "had a damaged share of generation " + copy.getGeneration().getNumber() + ", which is repaired.");
        }
    }

    /** Replaces a sharing's row if it is damaged, which shows in that its shares open only under the backup's row. */
    private boolean repairRow(SharingRow live) {
        boolean damaged = KeyId.of(live).equals(keyId)
                && GenerationTable.of(sql, id).stream()
                        .anyMatch(row -> !vault.opens(sql, live, row) && vault.opens(sql, saved, row));
        if (damaged) {
            SharingTable.setNameAndDescription(sql, saved);
            noteOfSharing("had a damaged name or description, which is repaired.");
        }
        return damaged;
    }

    private boolean isSameSharing(SharingRow live) {
        return KeyId.of(live).equals(keyId)
                && live.getName().equals(saved.getName())
                && live.getDescription().equals(saved.getDescription());
    }

    private void mergeKey(SharingRow live) {
        mergeControls(live);
        if (live.getDeleted() && !saved.getDeleted()) {
            KeyTable.setDeleted(sql, keyId, false);
            note("was deleted after the backup, and is back.");
        } else if (saved.getDeleted() && !live.getDeleted()) {
            note("is deleted in the backup, and was kept.");
        }
        if (!DamagedKeys.name(live).equals(DamagedKeys.name(saved))) {
            note("is " + DamagedKeys.name(live) + " here, and stays so.");
        }
    }

    /** A backup from after an unlock already counts the failures behind the lock here, which must not count twice. */
    private KeyControls afterLaterUnlock(KeyControls live) {
        if (savedControls.getUnlocks() <= live.getUnlocks() || savedControls.getMinEpoch() < live.getEpoch()) {
            return live;
        }
        return live.toBuilder()
                .clearLockReason()
                .clearLockMayHaveLeaked()
                .clearStrikes()
                .build();
    }

    private void mergeControls(SharingRow key) {
        KeyControls live = afterLaterUnlock(key.getControls());
        Watermarks marks = KeyWatermarks.of(savedControls);
        KeyControls merged = LockoutRules.merge(live, savedControls).toBuilder()
                .setUsage(Usage.merge(Usage.of(live), Usage.of(savedControls)).toByteString())
                .build();
        // Another owner's generations have other numbers.
        boolean sameOwner = key.getOwner().equals(saved.getOwner());
        KeyTable.setControls(sql, keyId, KeyWatermarks.raise(merged, sameOwner ? marks : marks.withDealtGeneration(0)));
        if (LockoutRules.isLocked(live) && !LockoutRules.isLocked(savedControls)) {
            note("stays locked.");
        }
        if (live.getDisabled() != savedControls.getDisabled()) {
            note(live.getDisabled() ? "stays disabled." : "is disabled again, as in the backup.");
        }
        if (merged.hasPerHour() && !live.hasPerHour()) {
            note("has the backup's hourly limit again.");
        }
    }

    /** Takes the backup's lock only if this store has never seen it, and so cannot have lifted it. */
    private void mergeLock(SharingRow live) {
        if (!live.getLockReason().isEmpty() && saved.getLockReason().isEmpty()) {
            noteOfSharing("stays locked.");
        }
        if (saved.getLockEpoch() > live.getLockEpoch()) {
            String reason = live.getLockReason().isEmpty() ? saved.getLockReason() : live.getLockReason();
            SharingTable.setLock(sql, id, reason, saved.getLockEpoch());
        }
    }

    private void mergeReplaced(SharingRow live) {
        if (saved.getReplaced() && !live.getReplaced()) {
            SharingTable.markReplaced(sql, id);
            noteOfSharing("was reshared before the backup, so the older shares here no longer sign.");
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
        if (active.isPresent() && !saved.getDeleted() && !saved.getReplaced()) {
            long number = active.get().getGeneration().getNumber();
            if (added) {
                noteOfSharing("moved on from generation " + number + ", which still signs until the next refresh.");
            } else if (active(savedRows)
                    .filter(row -> AGE.compare(row, active.get()) >= 0)
                    .isEmpty()) {
                noteOfSharing("keeps generation " + number + ", which is newer than the backup's.");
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
        notes.add("Key " + DamagedKeys.name(saved) + " " + text);
    }

    private void noteOfSharing(String text) {
        note(id.client().equals(saved.getOwner()) ? text : "(for " + id.client() + ") " + text);
    }

    static boolean isNewer(GenerationRow row, Optional<GenerationRow> active) {
        return active.isEmpty() || AGE.compare(row, active.get()) > 0;
    }

    static Optional<GenerationRow> active(List<GenerationRow> rows) {
        return rows.stream()
                .filter(row -> row.getPosition() > 0)
                .max(Comparator.comparingLong(GenerationRow::getPosition));
    }
}
