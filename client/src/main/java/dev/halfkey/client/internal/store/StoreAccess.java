package dev.halfkey.client.internal.store;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.spi.ShareStore;
import dev.halfkey.common.FileErrors;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Every call to a {@link ShareStore}. It makes locks reentrant, and remembers each record as the holder of its lock
 * first read it. A change is conditional on those bytes, so a holder whose lock has expired cannot undo another's work.
 */
final class StoreAccess {
    interface Operation<T> {
        T run() throws IOException;
    }

    /** Names a record or a lock. */
    private record Id(String kind, String name) {
        Id lock() {
            return kind.equals(Kinds.KEY) ? this : new Id(Kinds.HOME, Kinds.SECRETS);
        }
    }

    private record Hold(Thread thread, Id lock) {}

    private final ShareStore store;

    /** For each lock that a thread holds, the records that it has seen. Only that thread uses the inner map. */
    private final Map<Hold, Map<Id, Optional<byte[]>>> holds = new ConcurrentHashMap<>();

    StoreAccess(ShareStore store) {
        this.store = Objects.requireNonNull(store);
    }

    /** Returns the store if it is a folder, which has a few rules of its own. */
    Optional<FolderStore> folder() {
        return store instanceof FolderStore folder ? Optional.of(folder) : Optional.empty();
    }

    String location() {
        return store.location();
    }

    String location(String kind, String name) {
        return folder().map(folder -> folder.file(kind, name).toString())
                .orElseGet(() -> "'" + name + "' in " + location());
    }

    List<String> names(String kind) {
        return call("list", () -> store.names(kind));
    }

    Object version(String kind, String name) {
        return call("read", () -> store.version(kind, name));
    }

    Optional<byte[]> read(String kind, String name) {
        Id id = new Id(kind, name);
        Optional<byte[]> content = call("read", () -> store.read(kind, name));
        seenUnderLockOf(id).putIfAbsent(id, content);
        return content;
    }

    void write(String kind, String name, byte[] content) {
        Id id = new Id(kind, name);
        byte[] expected = expected(id).orElse(null);
        changed(id, call("write", () -> store.write(kind, name, expected, content)), Optional.of(content));
    }

    void delete(String kind, String name) {
        Id id = new Id(kind, name);
        expected(id)
                .ifPresent(expected ->
                        changed(id, call("write", () -> store.delete(kind, name, expected)), Optional.empty()));
    }

    /** Runs an action under the lock that covers a record. */
    <T> Optional<T> locked(String kind, String name, long waitNanos, Supplier<T> action) {
        Id lock = new Id(kind, name).lock();
        Hold hold = new Hold(Thread.currentThread(), lock);
        if (holds.containsKey(hold)) {
            return Optional.of(action.get());
        }
        holds.put(hold, new HashMap<>());
        try {
            Duration wait = Duration.ofNanos(Math.max(0, waitNanos));
            return call("lock", () -> store.withLock(lock.kind(), lock.name(), wait, action));
        } finally {
            holds.remove(hold);
        }
    }

    private Optional<byte[]> expected(Id id) {
        return Objects.requireNonNullElseGet(seenUnderLockOf(id).get(id), () -> read(id.kind(), id.name()));
    }

    private void changed(Id id, boolean succeeded, Optional<byte[]> content) {
        if (!succeeded) {
            throw new SigningException(
                    ErrorCode.BUSY,
                    "Another process changed " + location(id.kind(), id.name()) + " after this one had lost its lock."
                            + " Nothing was overwritten. Retry.");
        }
        seenUnderLockOf(id).put(id, content);
    }

    /** Without the lock, nothing is remembered. */
    private Map<Id, Optional<byte[]>> seenUnderLockOf(Id id) {
        return holds.getOrDefault(new Hold(Thread.currentThread(), id.lock()), new HashMap<>());
    }

    private <T> T call(String verb, Operation<T> operation) {
        try {
            return operation.run();
        } catch (IOException e) {
            throw FileErrors.unavailable(verb + " " + location(), e);
        }
    }
}
