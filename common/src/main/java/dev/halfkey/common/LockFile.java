package dev.halfkey.common;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Named, reentrant locks that exclude other threads, class loaders and processes. Each name locks one byte of a file,
 * so different names do not wait for each other, and all of them exclude a program that locks the whole file.
 *
 * <p>On POSIX, closing any channel on a file releases every lock that the process has on it. So the threads of one
 * class loader share one channel, and class loaders take turns at having the file open. The turn is a shared lock on a
 * second file: it stops no other process, but the JVM refuses it to a second channel, whichever class loader asks.
 */
public final class LockFile {
    private static final String TURNS = ".turns";
    private static final long POLL_MILLIS = 5;
    private static final Map<Path, LockFile> ALL = new ConcurrentHashMap<>();

    private record Holder(Thread thread, FileLock lock) {}

    private final Path file;
    private final Map<Long, Holder> holders = new HashMap<>();
    private @Nullable FileChannel turn;
    private @Nullable FileChannel channel;

    private LockFile(Path file) {
        this.file = file;
    }

    /** Returns the lock file of this name in a folder, which is created if need be. Open the file in no other way. */
    public static LockFile in(Path folder, String fileName) throws IOException {
        PrivateFiles.createFolder(folder);
        return ALL.computeIfAbsent(folder.toRealPath().resolve(fileName), LockFile::new);
    }

    /**
     * Runs work under the lock of this name.
     *
     * @return the work's result, which must not be null, or nothing if others kept the lock for the whole wait
     * @throws java.io.InterruptedIOException if the thread is interrupted while it has to wait; it keeps its flag
     */
    public <T> Optional<T> run(String name, long waitNanos, Supplier<T> work) throws IOException {
        long position = positionOf(name);
        if (isHeldByThisThread(position)) {
            return Optional.of(work.get());
        }
        // A blocking lock has no deadline, and Linux reports a false deadlock when two processes each have one thread
        // that holds a lock and another that waits.
        for (long started = System.nanoTime(); !tryAcquire(position); PrivateFiles.sleep(POLL_MILLIS)) {
            if (System.nanoTime() - started >= waitNanos) {
                return Optional.empty();
            }
        }
        try {
            return Optional.of(work.get());
        } finally {
            release(position);
        }
    }

    private synchronized boolean isHeldByThisThread(long position) {
        Holder holder = holders.get(position);
        return holder != null && holder.thread().equals(Thread.currentThread());
    }

    private synchronized boolean tryAcquire(long position) throws IOException {
        if (holders.containsKey(position)) {
            return false;
        }
        boolean mayClose = false;
        try {
            if (turn == null) {
                turn = OwnerOnly.openForLocking(file.resolveSibling(TURNS));
                if (turn.tryLock(positionOf(file.getFileName().toString()), 1, true) == null) {
                    return false;
                }
            }
            if (channel == null) {
                channel = OwnerOnly.openForLocking(file);
            }
            FileLock lock = channel.tryLock(position, 1, false);
            mayClose = true;
            if (lock != null) {
                holders.put(position, new Holder(Thread.currentThread(), lock));
            }
            return lock != null;
        } catch (OverlappingFileLockException e) {
            // Another class loader has the turn, or runs release 1.0.0 and has the file locked without one. In that
            // case the channel stays open, since closing it would release that lock.
            return false;
        } finally {
            endTurnIfIdle(mayClose);
        }
    }

    private synchronized void release(long position) throws IOException {
        Holder holder = holders.remove(position);
        if (holder != null && !holders.isEmpty()) {
            holder.lock().release();
        }
        endTurnIfIdle(true);
    }

    private void endTurnIfIdle(boolean closeChannel) throws IOException {
        if (!holders.isEmpty() || turn == null) {
            return;
        }
        FileChannel ending = turn;
        turn = null;
        try (ending) {
            if (closeChannel && channel != null) {
                FileChannel closing = channel;
                channel = null;
                closing.close();
            }
        }
    }

    /** Every release must choose the same byte for a name. Two names that share one only wait for each other. */
    private static long positionOf(String name) {
        CRC32 checksum = new CRC32();
        checksum.update(name.getBytes(StandardCharsets.UTF_8));
        return checksum.getValue() >>> 2;
    }
}
