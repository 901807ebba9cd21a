package dev.halfkey.e2e;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.client.SigningClient;
import dev.halfkey.server.ServerAdmin;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Starts the two commands as real processes, and kills whichever are left when it is closed. */
final class Processes implements AutoCloseable {
    /** A running server and where it listens. */
    record Server(Process process, String address) {}

    private static final String READY = "listening on ";

    private final List<Process> started = new CopyOnWriteArrayList<>();

    /** Starts {@code halfkey-server run}. It may still be starting when this returns. */
    Process launchServer(Path dir, String address, String... more) throws IOException {
        List<String> command = java("dev.halfkey.server.internal.cli.Main", "run", "--dir", dir.toString());
        command.addAll(List.of("--listen", address, "--no-warm-up"));
        command.addAll(List.of(more));
        return start(new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD));
    }

    /** Waits until a server listens. */
    static Server ready(Process process) throws IOException {
        String line = String.valueOf(process.inputReader().readLine());
        assertTrue(line.startsWith(READY), line);
        return new Server(process, line.substring(READY.length()));
    }

    /** Starts {@code halfkey}, after {@code prefix} if that is not empty. Its errors go to the test's. */
    Process client(List<String> prefix, Path home, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(prefix);
        command.addAll(java("dev.halfkey.cli.Main", arguments));
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().put("HALFKEY_HOME", home.toString());
        builder.environment().put("HALFKEY_PASSPHRASE", Rig.PASSPHRASE);
        return start(builder);
    }

    /** Enrols a client with servers whose folders have these names, and has them pin each other. */
    static void introduce(SigningClient client, Path folder, List<String> names, List<Server> servers) {
        for (int i = 0; i < names.size(); i++) {
            try (ServerAdmin admin = ServerAdmin.open(folder.resolve(names.get(i)))) {
                client.enroll(admin.invite(Rig.CLIENT, servers.get(i).address()), names.get(i));
            }
        }
        for (String name : names) {
            try (ServerAdmin admin = ServerAdmin.open(folder.resolve(name))) {
                client.servers().stream()
                        .filter(peer -> !peer.name().equals(name))
                        .forEach(peer -> admin.peer(peer.name(), peer.pin()));
            }
        }
    }

    /** Sends SIGKILL and waits for the end. */
    static void kill(Process process) {
        process.destroyForcibly().onExit().join();
    }

    /** Runs a short command, and tells whether it exists and succeeds. */
    static boolean succeeds(List<String> command) throws InterruptedException {
        try {
            return new ProcessBuilder(command).start().waitFor() == 0;
        } catch (IOException missing) {
            return false;
        }
    }

    @Override
    public void close() {
        started.forEach(Processes::kill);
    }

    /** Starts any other program. */
    Process start(ProcessBuilder builder) throws IOException {
        Process process = builder.start();
        started.add(process);
        return process;
    }

    /** Returns the command that runs a class of this build. */
    static List<String> java(String main, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                // As the jars' manifests do. A recent JDK would otherwise print a warning.
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                main));
        command.addAll(List.of(arguments));
        return command;
    }
}
