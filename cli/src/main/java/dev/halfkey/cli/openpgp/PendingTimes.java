package dev.halfkey.cli.openpgp;

import dev.halfkey.common.PrivateFiles;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The times of signatures that have needed approval. An approval covers one digest, and the digest covers the time, so
 * a later run must use the same one. It stays after the signature is made: a build that signs several files starts
 * again from the first after each approval.
 */
public final class PendingTimes {
    /** No request for approval lives longer. */
    private static final Duration LIFETIME = Duration.ofDays(30);

    private static final String EXTENSION = ".time";

    private final Map<String, Instant> ofThisRun = new HashMap<>();
    private final @Nullable Path folder;

    /** Uses the cache folder that {@code bin/halfkey} finds from the same environment variables, if there is one. */
    public PendingTimes(Function<String, @Nullable String> variables) {
        Function<String, Optional<Path>> path =
                name -> Optional.ofNullable(variables.apply(name)).map(Path::of);
        folder = path.apply("HALFKEY_CACHE")
                .or(() -> path.apply("XDG_CACHE_HOME").map(caches -> caches.resolve("halfkey")))
                .or(() -> path.apply("HOME").map(home -> home.resolve(".cache/halfkey")))
                .filter(cache -> !cache.toString().equals("off"))
                .map(cache -> cache.resolve("openpgp"))
                .orElse(null);
    }

    /** Returns the time that was kept for an input, or else the present. */
    Instant timeFor(String input) {
        return Optional.ofNullable(ofThisRun.get(input)).or(() -> stored(input)).orElseGet(Instant::now);
    }

    /** Keeps a time, and tells whether later runs will find it. */
    boolean keep(String input, Instant time) {
        ofThisRun.put(input, time);
        if (folder == null) {
            return false;
        }
        try {
            PrivateFiles.createFolder(folder);
            checkOwn(folder);
            clearExpired(folder);
            PrivateFiles.replace(
                    folder.resolve(input + EXTENSION),
                    out -> out.write(time.toString().getBytes(StandardCharsets.US_ASCII)));
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private Optional<Instant> stored(String input) {
        if (folder == null) {
            return Optional.empty();
        }
        Path file = folder.resolve(input + EXTENSION);
        try {
            if (isExpired(file)) {
                return Optional.empty();
            }
            checkOwn(folder);
            return Optional.of(Instant.parse(Files.readString(file)));
        } catch (IOException | DateTimeParseException e) {
            // Most inputs have none. A damaged one costs a new approval.
            return Optional.empty();
        }
    }

    /** Whoever else could write to the cache could choose a signature's time, or have it written through a link. */
    private static void checkOwn(Path folder) throws IOException {
        if (!folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            return;
        }
        // Java has no other way to name a user who lacks an account.
        Path mine = Files.createTempFile(folder, null, null);
        try {
            for (Path each : List.of(folder, folder.resolveSibling("."))) {
                PosixFileAttributes facts = Files.readAttributes(each, PosixFileAttributes.class);
                if (!facts.owner().equals(Files.getOwner(mine))
                        || facts.permissions().contains(PosixFilePermission.GROUP_WRITE)
                        || facts.permissions().contains(PosixFilePermission.OTHERS_WRITE)) {
                    throw new AccessDeniedException(each.toString());
                }
            }
        } finally {
            Files.delete(mine);
        }
    }

    private static void clearExpired(Path folder) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*" + EXTENSION)) {
            for (Path file : files) {
                if (isExpired(file)) {
                    Files.deleteIfExists(file);
                }
            }
        }
    }

    /** A file that is missing counts as expired. */
    private static boolean isExpired(Path file) {
        return Instant.ofEpochMilli(file.toFile().lastModified()).plus(LIFETIME).isBefore(Instant.now());
    }
}
