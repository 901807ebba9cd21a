package dev.halfkey.benchmarks.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A temporary folder and the processes that use it. Closing it ends every process that this JVM started and removes
 * the folder, and so does an interrupt from the terminal.
 */
public final class Workspace implements AutoCloseable {
    private static final Duration COMMAND_LIMIT = Duration.ofMinutes(2);

    private static final long GRACE_SECONDS = 5;

    private final Path root;
    private boolean closed;

    /** Makes the folder inside another, whose disk decides what a durable write costs. */
    public Workspace(Path parent) throws IOException {
        root = Files.createTempDirectory(parent, "work").toAbsolutePath();
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    /** Returns a tool of the running JDK. */
    public static String tool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    /** Returns the command that runs a class of this jar in a new JVM. */
    public static List<String> java(List<String> flags, String mainClass, String... arguments) {
        List<String> command = new ArrayList<>(List.of(tool("java")));
        command.addAll(flags);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), mainClass));
        command.addAll(List.of(arguments));
        return command;
    }

    /** Makes a new, empty folder. */
    public synchronized Path folder(String purpose) throws IOException {
        return Files.createTempDirectory(root, purpose);
    }

    /** Runs a command to its end and returns all that it printed. It fails unless the command succeeds in time. */
    public String run(ProcessBuilder command) throws IOException, InterruptedException {
        Path output = Files.createTempFile(root, "output", "");
        Process process = start(command, output);
        try {
            if (!process.waitFor(COMMAND_LIMIT.toSeconds(), TimeUnit.SECONDS) || process.exitValue() != 0) {
                throw new IOException(command.command().get(0) + " failed: " + lastLine(output));
            }
            return Files.readString(output);
        } finally {
            process.destroyForcibly();
        }
    }

    synchronized Process start(ProcessBuilder command, Path output) throws IOException {
        if (closed) {
            throw new IOException("The benchmark was interrupted.");
        }
        return command.redirectErrorStream(true).redirectOutput(output.toFile()).start();
    }

    /** Asks processes to end, which lets a JVM remove its files, and kills those that do not. */
    static void stop(List<ProcessHandle> processes) {
        processes.forEach(ProcessHandle::destroy);
        for (ProcessHandle process : processes) {
            process.onExit()
                    .completeOnTimeout(process, GRACE_SECONDS, TimeUnit.SECONDS)
                    .join();
            process.destroyForcibly();
        }
    }

    static String lastLine(Path log) throws IOException {
        return Files.readString(log)
                .lines()
                .filter(line -> !line.isBlank() && !line.startsWith("\t"))
                .reduce("it printed nothing", (earlier, later) -> later);
    }

    @Override
    public synchronized void close() {
        closed = true;
        stop(ProcessHandle.current().descendants().toList());
        if (Files.exists(root)) {
            try (Stream<Path> files = Files.walk(root)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.deleteIfExists(file);
                }
            } catch (IOException e) {
                throw new UncheckedIOException("Cannot remove " + root + ". Remove it by hand.", e);
            }
        }
    }
}
