package dev.halfkey.server.internal.admin;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.common.FileErrors;
import dev.halfkey.proto.server.BackupKey;
import dev.halfkey.proto.server.GenerationRow;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.store.BackupTable;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.GrantTable;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.internal.store.Store;
import dev.halfkey.shaded.protobuf.ByteString;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The file, if there is one, that a new backup is about to replace. */
final class EarlierBackup {
    private final Path file;
    private final char[] passphrase;

    EarlierBackup(Path file, char[] passphrase) {
        this.file = file;
        this.passphrase = passphrase;
    }

    /** Refuses anything but a backup of this server: a slip must not replace the master key or a good backup. */
    void requireReplaceable(Store store) {
        if (isAbsent()) {
            return;
        }
        if (!BackupFile.startsAsOne(file)) {
            throw Control.bad(file + " exists and is not a server backup. Choose another file.");
        }
        BackupFile backup;
        try {
            ByteString fingerprint = BackupFile.fingerprint(file);
            if (store.database().read(sql -> BackupTable.contains(sql, fingerprint))) {
                return;
            }
            backup = BackupFile.open(file, passphrase);
        } catch (SigningException e) {
            String reason = e.code().equals(ErrorCode.WRONG_PASSPHRASE) ? "has another passphrase" : "cannot be read";
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "The backup " + file + " " + reason + ", and may be another server's. Check the passphrase and"
                            + " the server's folder, or choose another file.",
                    e);
        }
        if (!store.pins().contains(backup.pin())) {
            throw Control.bad(file + " is a backup of another server than the one in "
                    + store.keyFile().dir() + ". Check the server's folder, or choose another file.");
        }
        // A folder that was left behind when the server moved has the same identity.
        backup.forEach(chunk -> chunk.getKeysList().forEach(saved -> {
            if (store.database().snapshot(sql -> isAhead(sql, saved))) {
                throw Control.bad(file + " holds a share of " + DamagedKeys.name(saved.getKey())
                        + " that is newer than any in " + store.keyFile().dir() + ", so the server may have moved."
                        + " Check the server's folder and database, or choose another file.");
            }
        }));
    }

    private static boolean isAhead(Sql sql, BackupKey saved) {
        SharingId id = SharingId.of(saved.getKey());
        if (SharingTable.find(sql, id).filter(SharingRow::getDeleted).isPresent() || GrantTable.isEnded(sql, id)) {
            return false;
        }
        Optional<GenerationRow> here = KeyMerge.active(GenerationTable.of(sql, id));
        return KeyMerge.active(saved.getGenerationsList())
                .filter(row -> KeyMerge.isNewer(row, here))
                .isPresent();
    }

    /** Returns what it holds of some keys, or fails if it cannot be read. */
    Map<SharingId, BackupKey> copiesOf(Set<SharingId> keys) {
        Map<SharingId, BackupKey> copies = new HashMap<>();
        if (!isAbsent()) {
            BackupFile.open(file, passphrase)
                    .forEach(chunk -> chunk.getKeysList().stream()
                            .filter(key -> keys.contains(SharingId.of(key.getKey())))
                            .forEach(key -> copies.put(SharingId.of(key.getKey()), key)));
        }
        return copies;
    }

    /** An empty file, such as one from {@code mktemp}, counts as none. */
    boolean isAbsent() {
        try {
            return Files.notExists(file) || (Files.size(file) == 0 && Files.isRegularFile(file));
        } catch (IOException e) {
            throw FileErrors.of(ErrorCode.BAD_INPUT, "write", file, e);
        }
    }
}
