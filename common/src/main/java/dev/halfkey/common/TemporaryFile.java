package dev.halfkey.common;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A file that is being written and will then be renamed. Its writer holds a lock on it, which the system releases when
 * the writer dies. That is how other processes tell an abandoned file from one in use.
 */
record TemporaryFile(Path path, FileChannel channel) implements Closeable {
    private static final String PREFIX = ".halfkey";
    private static final String OF_THIS_PROCESS =
            PREFIX + "-" + ProcessHandle.current().pid() + "-";
    private static final String LOCKED_NAME = "\\.halfkey-\\d+-\\p{XDigit}+\\.tmp";

    /** Release 1.0.0 gives its temporary files these names, and does not lock them. */
    private static final String UNLOCKED_NAME = "\\.halfkey(\\d+\\.tmp|-\\p{XDigit}{12,16})";

    /** Past any content, because on Windows a lock keeps readers out of the bytes that it covers. */
    private static final long LOCKED_BYTE = Long.MAX_VALUE - 1;

    private static final Duration ABANDONED_AFTER = Duration.ofHours(1);

    static TemporaryFile beside(Path file, boolean ownerOnly) throws IOException {
        while (true) {
            Path path = file.resolveSibling(OF_THIS_PROCESS
                    + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".tmp");
            TemporaryFile created = new TemporaryFile(
                    path,
                    ownerOnly
                            ? OwnerOnly.createFile(path)
                            : FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE));
            if (created.claim()) {
                return created;
            }
            created.close();
        }
    }

    /** Deletes those in a folder whose writers have died. What cannot be deleted is left for a later call. */
    static void clearAbandoned(Path folder) {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(
                folder, file -> file.getFileName().toString().startsWith(PREFIX))) {
            files.forEach(TemporaryFile::clearIfAbandoned);
        } catch (IOException | DirectoryIteratorException e) {
            // A folder may allow writing but not listing.
        }
    }

    /** Deletes the file, unless it has been renamed. */
    @Override
    public void close() throws IOException {
        try (channel) {
            Files.deleteIfExists(path);
        }
    }

    /** Fails if another process took the file for abandoned in the instant before it was locked. */
    private boolean claim() {
        try {
            return channel.tryLock(LOCKED_BYTE, 1, false) != null && Files.exists(path);
        } catch (IOException e) {
            // This file system has no locks, so no other process can lock the file and delete it either.
            return true;
        }
    }

    private static void clearIfAbandoned(Path file) {
        String name = file.getFileName().toString();
        try {
            BasicFileAttributes facts =
                    Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            if (!facts.isRegularFile()) {
                return;
            }
            boolean old =
                    facts.lastModifiedTime().toInstant().isBefore(Instant.now().minus(ABANDONED_AFTER));
            // Opening and closing a file that this process is writing would release its lock.
            if (name.matches(LOCKED_NAME) && (old || !name.startsWith(OF_THIS_PROCESS))) {
                try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
                    if (channel.tryLock(LOCKED_BYTE, 1, false) != null) {
                        Files.delete(file);
                    }
                }
            } else if (old && name.matches(UNLOCKED_NAME)) {
                Files.delete(file);
            }
        } catch (IOException | OverlappingFileLockException e) {
            // It is in use, gone already, or another user's.
        }
    }
}
