package dev.halfkey.client.spi;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the records of one home, in place of a folder. It sees only sealed bytes. {@link JdbcShareStore} is one.
 *
 * <p>A record has a kind and a name. Both are case-sensitive ASCII of at most 128 characters, and later releases may
 * add kinds. A read must see every change that has returned, in any process, so do not read from a cache or a replica.
 *
 * <p>The client calls a store from many threads, and never closes it. It reports an {@link IOException} as {@code
 * UNAVAILABLE}, with the exception's message.
 */
public interface ShareStore {
    /** Returns a record, or nothing if there is none. */
    Optional<byte[]> read(String kind, String name) throws IOException;

    /** Returns the names of all records of a kind, in any order. Creating, finding or using a key lists no keys. */
    List<String> names(String kind) throws IOException;

    /**
     * Stores a record if it is still as expected. The comparison and the change are one atomic step, which is durable
     * before this returns. Only a store whose locks cannot expire may leave out the comparison.
     *
     * @param expected the record's present bytes, or null if it must not exist
     * @return false if the record is not as expected, and so was left alone
     */
    boolean write(String kind, String name, byte @Nullable [] expected, byte[] content) throws IOException;

    /** Removes a record if it is still as expected, with the same guarantees as {@link #write}. */
    boolean delete(String kind, String name, byte[] expected) throws IOException;

    /**
     * Runs an action on this thread, under a lock that excludes other threads and processes. A lock need not have a
     * record of the same name. The action calls this store, may take a second lock, and may last for minutes.
     *
     * <p>The lock of a holder that has died must become free. It may simply expire, because {@link #write} stops a
     * holder that comes back.
     *
     * @return the action's result, or nothing if others kept the lock for the whole wait
     */
    <T> Optional<T> withLock(String kind, String name, Duration wait, Supplier<T> action) throws IOException;

    /**
     * Returns a value that equals an earlier one only if the record has not changed since. The client asks before each
     * signature. The default reads the record.
     */
    default Object version(String kind, String name) throws IOException {
        return read(kind, name).map(ByteBuffer::wrap);
    }

    /** Returns where the records are, for error messages. It must hold no secret. */
    default String location() {
        return "the share store";
    }
}
