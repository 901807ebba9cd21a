package dev.halfkey.common;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrivateFilesTest {
    @TempDir
    Path folder;

    /** Starts to replace a file, says so, and never finishes. */
    static final class StalledWriter {
        public static void main(String[] arguments) throws IOException {
            PrivateFiles.replace(Path.of(arguments[0]), out -> {
                System.out.println("writing");
                out.write(System.in.read());
            });
        }
    }

    @Test
    void replace_throughADanglingLink_writesAPrivateTarget() throws IOException {
        Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of("target"));

        PrivateFiles.replace(link, out -> out.write('a'));
        PrivateFiles.replace(link, out -> out.write('b'));

        assertTrue(Files.isSymbolicLink(link));
        assertEquals("b", Files.readString(folder.resolve("target")));
        assertEquals("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(link)));
    }

    @Test
    void replace_throughALoopOfLinks_fails() throws IOException {
        Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of("link"));

        assertThrows(FileSystemException.class, () -> PrivateFiles.replace(link, out -> out.write('a')));
    }

    @Test
    void replace_interrupted_keepsTheOldContentAndSaysWhy() throws IOException {
        Path file = Files.writeString(folder.resolve("file"), "old");

        IOException e = assertThrows(
                IOException.class,
                () -> PrivateFiles.replace(file, out -> {
                    out.write('a');
                    Thread.currentThread().interrupt();
                }));

        assertTrue(Thread.interrupted());
        SigningException error = FileErrors.of(ErrorCode.DAMAGED_STORE, "write", file, e);
        assertEquals(ErrorCode.UNAVAILABLE, error.code());
        assertEquals("Interrupted while trying to write " + file + ". Retry.", error.getMessage());
        assertEquals("old", Files.readString(file));
        assertEquals(List.of("file"), names());
    }

    @Test
    void temporaryFile_staysWhileItsWriterLives_andGoesOnceThatIsKilled() throws IOException {
        Process writer = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        StalledWriter.class.getName(),
                        folder.resolve("slow").toString())
                .start();
        try {
            assertEquals("writing", writer.inputReader().readLine());
            PrivateFiles.clearTemporaries(folder);
            assertEquals(1, names().size());
        } finally {
            writer.toHandle().destroyForcibly();
            writer.onExit().join();
        }

        PrivateFiles.replace(folder.resolve("file"), out -> PrivateFiles.clearTemporaries(folder));

        assertEquals(List.of("file"), names());
    }

    @Test
    void temporaryFile_ofTheFirstRelease_goesOnceItIsOld() throws IOException {
        for (String name : List.of(".halfkey123.tmp", ".halfkey-0123456789abcdef", ".halfkey-notes")) {
            Files.setLastModifiedTime(Files.createFile(folder.resolve(name)), FileTime.fromMillis(0));
        }
        Files.createFile(folder.resolve(".halfkey456.tmp"));

        PrivateFiles.clearTemporaries(folder);

        assertEquals(List.of(".halfkey-notes", ".halfkey456.tmp"), names());
    }

    @Test
    void rename_refusedUnderAReader_isRetriedOnlyOnWindows() throws IOException {
        Queue<IOException> refusals = new ArrayDeque<>(List.of(
                new AccessDeniedException("file"),
                new AccessDeniedException("file"),
                new FileSystemException("file", null, "used by another process")));
        PrivateFiles.Rename rename = () -> {
            if (!refusals.isEmpty()) {
                throw refusals.remove();
            }
        };

        assertThrows(AccessDeniedException.class, () -> PrivateFiles.retryWhileInUse(folder, rename));
        try (FileSystem windows = Jimfs.newFileSystem(Configuration.windows())) {
            Path file = windows.getPath("C:\\file");
            PrivateFiles.retryWhileInUse(file, rename);
            assertTrue(refusals.isEmpty());
            assertThrows(
                    AccessDeniedException.class,
                    () -> PrivateFiles.retryWhileInUse(file, () -> {
                        throw new AccessDeniedException("for good");
                    }));
        }
    }

    @Test
    void wipe_fileWithAnotherLink_leavesThatIntact() throws IOException {
        Path file = Files.writeString(folder.resolve("file"), "share");
        Path backup = Files.createLink(folder.resolve("backup"), file);

        PrivateFiles.wipe(file);

        assertFalse(Files.exists(file));
        assertEquals("share", Files.readString(backup));
    }

    private List<String> names() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }
}
