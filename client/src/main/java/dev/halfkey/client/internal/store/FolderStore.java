package dev.halfkey.client.internal.store;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.spi.ShareStore;
import dev.halfkey.common.FileErrors;
import dev.halfkey.common.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The default store: a folder with one file for each record, made by the first write to it. A file lock lasts as long
 * as its process, so a write need not compare the record with what was expected.
 */
public final class FolderStore implements ShareStore {
    /** Windows takes these for devices, whatever follows a dot. */
    private static final String DEVICE_NAME = "(?i)(con|prn|aux|nul|com[0-9]|lpt[0-9])(\\..*)?";

    /** The coarsest clock that a file system uses, which is FAT's. */
    private static final long CLOCK_STEP_MILLIS = 2000;

    private final Path path;
    private final Disk disk;
    private final FolderLocks locks;
    private final AtomicBoolean cleared = new AtomicBoolean();

    /** Touches nothing yet. */
    public FolderStore(Path path, Disk disk) {
        this.path = path;
        this.disk = disk;
        this.locks = new FolderLocks(path);
    }

    @Override
    public Optional<byte[]> read(String kind, String name) {
        Path file = file(kind, name);
        try {
            return Optional.of(Files.readAllBytes(file));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw FileErrors.of(ErrorCode.DAMAGED_STORE, "read", file, e);
        }
    }

    @Override
    public List<String> names(String kind) {
        String suffix = "." + kind;
        try (Stream<Path> files = Files.list(folder(kind))) {
            return files.map(file -> file.getFileName().toString())
                    .filter(file -> file.endsWith(suffix))
                    .map(file -> file.substring(0, file.length() - suffix.length()))
                    .toList();
        } catch (NoSuchFileException e) {
            return List.of();
        } catch (IOException e) {
            throw FileErrors.of(ErrorCode.DAMAGED_STORE, "list", folder(kind), e);
        }
    }

    @Override
    public boolean write(String kind, String name, byte @Nullable [] expected, byte[] content) {
        Path file = file(kind, name);
        clearLeftovers();
        try {
            if (kind.equals(Kinds.HOME)) {
                locks.createAll();
            } else {
                PrivateFiles.createFolder(folder(kind));
            }
            disk.write(file, content);
            return true;
        } catch (IOException e) {
            throw FileErrors.of(ErrorCode.DAMAGED_STORE, "write", file, e);
        }
    }

    @Override
    public boolean delete(String kind, String name, byte[] expected) {
        clearLeftovers();
        try {
            disk.erase(file(kind, name));
            return true;
        } catch (IOException e) {
            throw FileErrors.of(ErrorCode.DAMAGED_STORE, "erase", file(kind, name), e);
        }
    }

    @Override
    public <T> Optional<T> withLock(String kind, String name, Duration wait, Supplier<T> action) {
        return kind.equals(Kinds.KEY)
                ? locks.forKey(name, wait.toNanos(), action)
                : locks.forHome(wait.toNanos(), action);
    }

    /** Costs one system call. */
    @Override
    public Object version(String kind, String name) {
        try {
            BasicFileAttributes file = Files.readAttributes(file(kind, name), BasicFileAttributes.class);
            return Arrays.asList(file.fileKey(), file.lastModifiedTime(), file.size());
        } catch (IOException e) {
            return new Object();
        }
    }

    @Override
    public String location() {
        return path.toString();
    }

    /** Returns a value that differs once any record of a kind was written or removed. It costs one system call. */
    Object versionOfAll(String kind) {
        try {
            long now = System.currentTimeMillis();
            BasicFileAttributes folder = Files.readAttributes(folder(kind), BasicFileAttributes.class);
            // A second change within one step of the clock would leave the same time behind.
            boolean settled = now - folder.lastModifiedTime().toMillis() > CLOCK_STEP_MILLIS;
            return settled ? Arrays.asList(folder.fileKey(), folder.lastModifiedTime()) : new Object();
        } catch (NoSuchFileException e) {
            return List.of();
        } catch (IOException e) {
            return new Object();
        }
    }

    long writtenMillis(String kind, String name) {
        try {
            return Math.min(Files.getLastModifiedTime(file(kind, name)).toMillis(), System.currentTimeMillis());
        } catch (IOException e) {
            return System.currentTimeMillis();
        }
    }

    void checkNewName(String kind, String name) {
        boolean windows = path.getFileSystem().getSeparator().equals("\\");
        if (windows && name.matches(DEVICE_NAME) && !names(kind).contains(name)) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "Windows keeps the name '" + name + "' for a device. Choose another " + kind + " name.");
        }
    }

    /** On a disk that ignores case, another name's intact file must not pass for damage, which a restore replaces. */
    void checkCase(String kind, String name, SigningException damage) {
        List<String> names = names(kind);
        if (!names.contains(name) && names.stream().anyMatch(name::equalsIgnoreCase)) {
            throw new SigningException(
                    ErrorCode.ALREADY_EXISTS,
                    "This disk cannot tell '" + name + "' from a " + kind + " whose name differs only in case."
                            + " Check the spelling, or use another name or home.",
                    damage);
        }
    }

    void checkWritable() {
        Path existing = path.toAbsolutePath();
        while (!Files.exists(existing)) {
            existing = Objects.requireNonNull(existing.getParent());
        }
        if (!Files.isDirectory(existing) || !Files.isWritable(existing)) {
            throw new SigningException(
                    ErrorCode.DAMAGED_STORE,
                    "Cannot write the home at " + path + ". Choose a folder that you can write to.");
        }
    }

    /** Callers have checked the name, so it cannot lead out of the folder. */
    Path file(String kind, String name) {
        return kind.equals(Kinds.HOME) ? path.resolve(name) : folder(kind).resolve(name + "." + kind);
    }

    /** A copy that was set aside has a kind such as {@code key.damaged-TIME}, and lies beside the original. */
    private Path folder(String kind) {
        int dot = kind.indexOf('.');
        return path.resolve((dot < 0 ? kind : kind.substring(0, dot)) + "s");
    }

    /** Clears what killed processes left, before this client's first change. */
    private void clearLeftovers() {
        if (!cleared.getAndSet(true)) {
            Leftovers.clear(path, locks);
        }
    }
}
