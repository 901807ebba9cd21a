package dev.halfkey.benchmarks.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code halfkey-server run} in a JVM of its own, on SQLite and a free loopback port. */
public final class ServerProcess implements AutoCloseable {

    private static final Pattern LISTENING = Pattern.compile("listening on \\S+:(\\d+)\\R");
    private static final Pattern WARMED_UP = Pattern.compile("Warmed up .*\\R");
    private static final Pattern HISTOGRAM_TOTAL = Pattern.compile("Total\\s+\\d+\\s+(\\d+)");
    private static final Duration START_LIMIT = Duration.ofMinutes(1);
    private static final long POLL_MILLIS = 50;

    private final Workspace workspace;
    private final Path log;
    private final Process process;
    private final Endpoint endpoint;

    /** Starts a server with its default limits, and waits until it listens. It exits if its heap runs out. */
    public ServerProcess(Workspace workspace, int heapMib) throws IOException, InterruptedException {
        this(workspace, heapMib, false);
    }

    /** Does the same, and may leave the server's warm-up on, which would disturb most measurements. */
    public ServerProcess(Workspace workspace, int heapMib, boolean warmsUp) throws IOException, InterruptedException {
        this.workspace = workspace;
        Path folder = workspace.folder("server");
        Path dir = folder.resolve("dir");
        log = folder.resolve("log");
        List<String> flags = List.of(
                "-Xmx" + heapMib + "m",
                "-XX:+ExitOnOutOfMemoryError",
                "--enable-native-access=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + folder);
        ProcessBuilder command = new ProcessBuilder(Workspace.java(
                flags,
                ServerProcessMain.class.getName(),
                "run",
                "--experimental",
                "--dir",
                dir.toString(),
                "--listen",
                Endpoint.HOST + ":0"));
        // A setting from the environment could point the server at a real database.
        command.environment().keySet().removeIf(name -> name.startsWith("HALFKEY"));
        command.environment().put("HALFKEY_NO_WARM_UP", Boolean.toString(!warmsUp));
        process = workspace.start(command, log);
        endpoint = new Endpoint(dir, Integer.parseInt(awaitLine(LISTENING).group(1)));
    }

    /** Returns where the server is. */
    public Endpoint endpoint() {
        return endpoint;
    }

    /** Waits until the server has warmed up, and returns what it logged about that. */
    public String awaitWarmUp() throws IOException, InterruptedException {
        return awaitLine(WARMED_UP).group().strip();
    }

    /** Tells whether the process still runs. */
    public boolean isAlive() {
        return process.isAlive();
    }

    /** Forces a full collection and returns the mebibytes that survive it. */
    public double liveHeapMib() throws IOException, InterruptedException {
        Matcher total = HISTOGRAM_TOTAL.matcher(workspace.run(
                new ProcessBuilder(Workspace.tool("jcmd"), Long.toString(process.pid()), "GC.class_histogram")));
        if (!total.find()) {
            throw new IOException("jcmd printed no heap total. Run the benchmarks on a HotSpot JDK.");
        }
        return Long.parseLong(total.group(1)) / (double) (1 << 20);
    }

    @Override
    public void close() {
        Workspace.stop(List.of(process.toHandle()));
    }

    private Matcher awaitLine(Pattern line) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + START_LIMIT.toNanos();
        while (process.isAlive() && deadline - System.nanoTime() > 0) {
            Matcher found = line.matcher(Files.readString(log));
            if (found.find()) {
                return found;
            }
            Thread.sleep(POLL_MILLIS);
        }
        process.destroyForcibly();
        throw new IOException("The server did not start: " + Workspace.lastLine(log));
    }
}
