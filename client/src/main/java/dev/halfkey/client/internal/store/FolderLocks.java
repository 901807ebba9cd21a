package dev.halfkey.client.internal.store;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.common.FileErrors;
import dev.halfkey.common.LockFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The file locks of a folder. Each key has a lock of its own, within one of eight files. Release 1.0.0 locks that whole
 * file, so the choice of file must stay as it is.
 */
final class FolderLocks {
    private static final int KEY_FILES = 8;

    private final Path home;

    FolderLocks(Path home) {
        this.home = home;
    }

    /** Names that differ only in case share a lock, because some disks give them one file. */
    <T> Optional<T> forKey(String name, long waitNanos, Supplier<T> action) {
        String folded = name.toLowerCase(Locale.ROOT);
        return locked(keyFile(Math.floorMod(folded.hashCode(), KEY_FILES)), folded, waitNanos, action);
    }

    <T> Optional<T> forHome(long waitNanos, Supplier<T> action) {
        return locked("home", "", waitNanos, action);
    }

    /** Makes the lock files ahead of need, so that a later command that fails leaves the home exactly as it was. */
    void createAll() {
        for (int i = 0; i < KEY_FILES; i++) {
            locked(keyFile(i), "", 0, () -> true);
        }
    }

    private static String keyFile(int index) {
        return "keys-" + index;
    }

    private <T> Optional<T> locked(String file, String name, long waitNanos, Supplier<T> action) {
        try {
            return LockFile.in(home.resolve("locks"), file).run(name, waitNanos, action);
        } catch (IOException e) {
            SigningException failure = FileErrors.of(ErrorCode.DAMAGED_STORE, "lock the home at", home, e);
            if (FileErrors.isInterrupt(e)) {
                throw failure;
            }
            throw new SigningException(
                    failure.code(),
                    failure.getMessage() + " A read-only home can sign, but this needs one that can be written.",
                    e);
        }
    }
}
