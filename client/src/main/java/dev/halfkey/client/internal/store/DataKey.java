package dev.halfkey.client.internal.store;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.internal.seal.SealingKey;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The key that seals a home's records. It is kept in one record, so changing what protects it is one atomic write. The
 * home exists once that record does. Thread-safe.
 */
final class DataKey {
    private final StoreAccess store;
    private final HomeLocks locks;

    /** Closed as soon as the key is known. */
    private final KeyProtection protection;

    private volatile byte @Nullable [] key;
    private @Nullable Unsaved unsaved;

    /** The key of a home that is yet to be made. */
    private static final class Unsaved {
        private final byte[] key;
        private final byte[] sealed;

        Unsaved(KeyProtection protection) {
            key = protection.newDataKey();
            sealed = protection.seal(key);
        }
    }

    DataKey(StoreAccess store, HomeLocks locks, KeyProtection protection) {
        this.store = store;
        this.locks = locks;
        this.protection = protection;
    }

    /** Reads the key unless it is known, and tells whether the home exists. */
    synchronized boolean load() {
        if (key == null) {
            Optional<byte[]> sealed = store.read(Kinds.HOME, Kinds.SECRETS);
            if (sealed.isEmpty()) {
                return false;
            }
            key = protection.open(sealed.get(), store.location(Kinds.HOME, Kinds.SECRETS));
            close();
        }
        return true;
    }

    SealingKey get() {
        return new SealingKey(bytes());
    }

    /** Does all that making the home takes, short of writing. */
    synchronized void prepare() {
        if (!load()) {
            unsaved();
        }
    }

    /** Makes the home, unless this or another process has. */
    void create() {
        if (key == null) {
            locks.forHome(() -> load() || save());
        }
    }

    void protectWith(KeyProtection replacement) {
        byte[] sealed = replacement.seal(bytes());
        locks.forHome(() -> {
            store.write(Kinds.HOME, Kinds.SECRETS, sealed);
            return true;
        });
    }

    synchronized void close() {
        protection.close();
        unsaved = null;
    }

    private synchronized Unsaved unsaved() {
        if (unsaved == null) {
            unsaved = new Unsaved(protection);
        }
        return unsaved;
    }

    private synchronized boolean save() {
        Unsaved fresh = unsaved();
        store.write(Kinds.HOME, Kinds.SECRETS, fresh.sealed);
        key = fresh.key;
        close();
        return true;
    }

    private byte[] bytes() {
        if (key == null && !load()) {
            throw missing(store.location(), "");
        }
        return Objects.requireNonNull(key);
    }

    static SigningException missing(String location, String advice) {
        return new SigningException(
                ErrorCode.NOT_FOUND,
                "There is no home at " + location + ". Check the path, or enrol with a server first." + advice);
    }
}
