package dev.halfkey.client.internal.store;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Keeps the threads and processes that change one home out of each other's way. Readers need no lock. A key's lock may
 * be held while the home's is taken, and never the other way round.
 *
 * <p>A change must read its record under the lock, on the thread that writes it. If the lock has expired and another
 * process has changed the record, the write fails with {@code BUSY}.
 */
public final class HomeLocks {
    private static final long DEFAULT_WAIT_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final StoreAccess store;

    HomeLocks(StoreAccess store) {
        this.store = store;
    }

    /** Runs a change to one key, which may talk to servers. It gives up if others keep the lock for a minute. */
    public <T> T forKey(String name, Supplier<T> action) {
        return forKey(name, DEFAULT_WAIT_NANOS, action);
    }

    /** Does the same, but gives up if others keep the lock for longer than this. */
    public <T> T forKey(String name, long waitNanos, Supplier<T> action) {
        return store.locked(Kinds.KEY, name, waitNanos, action)
                .orElseThrow(() -> busy("key '" + name + "' in the home"));
    }

    /** Runs a change to one key, unless that would mean waiting for another. */
    public <T> Optional<T> forKeyIfFree(String name, Supplier<T> action) {
        return store.locked(Kinds.KEY, name, 0, action);
    }

    /** Runs a short change to anything but a key. It gives up if others keep the lock for a minute. */
    public <T> T forHome(Supplier<T> action) {
        return forHome(DEFAULT_WAIT_NANOS, action);
    }

    /** Does the same, but gives up if others keep the lock for longer than this. */
    public <T> T forHome(long waitNanos, Supplier<T> action) {
        return store.locked(Kinds.HOME, Kinds.SECRETS, waitNanos, action).orElseThrow(() -> busy("the home"));
    }

    private SigningException busy(String what) {
        return new SigningException(
                ErrorCode.BUSY,
                "Another operation is changing " + what + " at " + store.location() + ". Retry. If this lasts, look"
                        + " for a stopped process that uses this home, and resume or end it.");
    }
}
