package dev.halfkey.server.internal.database;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.SigningException;
import dev.halfkey.server.SigningServer;
import dev.halfkey.server.testing.Monitoring;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only a process of its own can show about SQLite. */
@Tag("heavy")
class SqliteProcessTest {
    private final List<Process> started = new ArrayList<>();

    @TempDir
    Path dir;

    @TempDir
    Path temporary;

    @AfterEach
    void kill() {
        started.forEach(process -> process.destroyForcibly().onExit().join());
    }

    @Test
    void start_whenTheNativeLibraryCannotLoad_namesTheCause() throws IOException {
        String message = start(temporary.resolve("missing"));

        assertTrue(message.contains("native library") && message.contains("org.sqlite.tmpdir"), message);
    }

    @Test
    void start_afterAKill_clearsTheLeftoverLibrary() throws IOException {
        start(temporary);
        kill();
        List<Path> leftovers = temporaryFiles();
        assertFalse(leftovers.isEmpty());
        Path unrelated = Files.createFile(temporary.resolve("sqlite-notes.lck"));
        for (Path file : temporaryFiles()) {
            Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofHours(1))));
        }

        start(temporary);

        assertEquals(List.of(), leftovers.stream().filter(Files::exists).toList());
        assertTrue(Files.exists(unrelated));
    }

    @Test
    void health_ofAnIdleServerWhoseFilesCannotGrow_isBad() throws Exception {
        String monitor = start(temporary);
        assertEquals(200, Monitoring.status(monitor, "/health"));

        limitFileSize("1024");
        Thread.sleep(1_100); // A commit vouches for the database for a second.
        assertEquals(503, Monitoring.status(monitor, "/health"));
        assertEquals(200, Monitoring.status(monitor, "/metrics"));

        limitFileSize("unlimited");
        Monitoring.awaitHealth(monitor, 200);
    }

    private void limitFileSize(String bytes) throws Exception {
        String pid = Long.toString(started.get(0).pid());
        assertEquals(
                0,
                new ProcessBuilder("prlimit", "--pid", pid, "--fsize=" + bytes + ":")
                        .start()
                        .waitFor());
    }

    /** Starts an application that embeds a server, and returns its first line. */
    private String start(Path libraryFolder) throws IOException {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Dorg.sqlite.tmpdir=" + libraryFolder,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Application.class.getName(),
                        dir.toString())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        started.add(process);
        return String.valueOf(process.inputReader().readLine());
    }

    private List<Path> temporaryFiles() throws IOException {
        try (Stream<Path> files = Files.list(temporary)) {
            return files.toList();
        }
    }

    /** Prints the address of its monitor, or why it cannot start. */
    static final class Application {
        private Application() {}

        public static void main(String[] arguments) throws IOException {
            SigningServer.Builder settings = SigningServer.builder(Path.of(arguments[0]));
            try (SigningServer server =
                    settings.listen("127.0.0.1:0").metrics("127.0.0.1:0").start()) {
                System.out.println(server.metricsAddress().orElseThrow());
                System.in.read();
            } catch (SigningException e) {
                System.out.println(e.getMessage());
            }
        }
    }
}
