package dev.halfkey.server.internal.database;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteJDBCLoader;

/** SQLite's native library, which the driver copies to a temporary folder and loads from there. */
final class SqliteLibrary {
    private static final Logger LOG = LoggerFactory.getLogger(SqliteLibrary.class);

    /** A process loads its copy within this time, and then has no more need of the file. */
    private static final Duration LOADING = Duration.ofMinutes(5);

    private static boolean loaded;

    private SqliteLibrary() {}

    static synchronized void load() {
        if (loaded) {
            return;
        }
        Path folder = Path.of(System.getProperty("org.sqlite.tmpdir", System.getProperty("java.io.tmpdir")));
        removeOldCopies(folder);
        try {
            loaded = SQLiteJDBCLoader.initialize();
        } catch (Exception e) {
            throw new SigningException(
                    ErrorCode.UNAVAILABLE,
                    "SQLite's native library cannot be loaded from " + folder + ". Set the Java property"
                            + " org.sqlite.tmpdir to a folder that exists, is writable and is not mounted noexec. The"
                            + " driver says: " + e.getMessage(),
                    e);
        }
    }

    /** The driver removes its copy on a clean exit only. After a kill, the copy's lock file keeps it there for good. */
    private static void removeOldCopies(Path folder) {
        String names = "sqlite-" + SQLiteJDBCLoader.getVersion() + "-*sqlitejdbc.*";
        try (DirectoryStream<Path> copies = Files.newDirectoryStream(folder, names)) {
            for (Path copy : copies) {
                removeIfOld(copy);
            }
        } catch (IOException | DirectoryIteratorException e) {
            LOG.debug("Cannot list {}", folder, e);
        }
    }

    private static void removeIfOld(Path copy) {
        try {
            if (Files.getLastModifiedTime(copy).toInstant().plus(LOADING).isBefore(Instant.now())) {
                Files.delete(copy);
            }
        } catch (IOException e) {
            LOG.debug("Cannot remove {}, which may be another user's", copy, e);
        }
    }
}
