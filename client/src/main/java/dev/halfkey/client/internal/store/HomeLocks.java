package dev.halfkey.client.internal.store;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.common.FileErrors;
import dev.halfkey.common.LockFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Keeps the threads and processes that change one home out of each other's way. Readers need no lock. A key's lock may
 * be held while the home's is taken, and never the other way round.
 *
 * <p>Each key has a lock of its own, within one of eight files. Release 1.0.0 locks that whole file, so the choice of
 * file must stay as it is.
 */
public final class HomeLocks {
    private static final int KEY_FILES = 8;
    private static final String HOME = "home";
    private static final long DEFAULT_WAIT_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Path home;

    HomeLocks(Path home) {
        this.home = home;
    }

    /** Runs a change to one key, which may talk to servers. It gives up if others keep the lock for a minute. */
    public <T> T forKey(String name, Supplier<T> action) {
        return forKey(name, DEFAULT_WAIT_NANOS, action);
    }

    /** Does the same, but gives up if others keep the lock for longer than this. */
    public <T> T forKey(String name, long waitNanos, Supplier<T> action) {
        return lockedKey(name, waitNanos, action).orElseThrow(() -> busy("key '" + name + "' in the home"));
    }

    /** Runs a change to one key, unless that would mean waiting for another. */
    public <T> Optional<T> forKeyIfFree(String name, Supplier<T> action) {
        return lockedKey(name, 0, action);
    }

    /** Runs a short change to anything but a key. It gives up if others keep the lock for a minute. */
    public <T> T forHome(Supplier<T> action) {
        return locked(HOME, "", DEFAULT_WAIT_NANOS, action).orElseThrow(() -> busy("the home"));
    }

    <T> Optional<T> forHomeIfFree(Supplier<T> action) {
        return locked(HOME, "", 0, action);
    }

    /** Makes the lock files ahead of need, so that a later command that fails leaves the home exactly as it was. */
    void createAll() {
        for (int i = 0; i < KEY_FILES; i++) {
            locked(keyFile(i), "", 0, () -> true);
        }
    }

    /** Names that differ only in case share a lock, because some disks give them one file. */
    private <T> Optional<T> lockedKey(String name, long waitNanos, Supplier<T> action) {
        String folded = name.toLowerCase(Locale.ROOT);
        return locked(keyFile(Math.floorMod(folded.hashCode(), KEY_FILES)), folded, waitNanos, action);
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

    private SigningException busy(String what) {
        return new SigningException(
                ErrorCode.BUSY,
                "Another operation is changing " + what + " at " + home + ". Retry. If this lasts, look for a stopped"
                        + " process that uses this home, and resume or end it.");
    }
}
