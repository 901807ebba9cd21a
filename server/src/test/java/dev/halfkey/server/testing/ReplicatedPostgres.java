package dev.halfkey.server.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A real primary and its synchronous standby on loopback, with fsync and TLS. */
public final class ReplicatedPostgres implements AutoCloseable {
    public final int primaryPort = freePort();
    public final int standbyPort = freePort();

    private final Path programs =
            Path.of(Backend.query(Backend.POSTGRES.create(), "SELECT setting FROM pg_config WHERE name = 'BINDIR'"));
    private final Path folder;
    private boolean standbyRuns;
    private int schemas;

    public ReplicatedPostgres(Path folder) throws IOException {
        this.folder = folder;
        postgres("initdb", "-D", "primary", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "-N");
        run(List.of(("openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost"
                        + " -addext subjectAltName=DNS:localhost -keyout primary/server.key -out primary/server.crt")
                .split(" ")));
        Files.writeString(folder.resolve("primary/postgresql.conf"), """
                listen_addresses = '127.0.0.1'
                unix_socket_directories = ''
                ssl = on
                synchronous_standby_names = 'ANY 1 (standby)'
                primary_conninfo = 'host=127.0.0.1 port=%d user=postgres application_name=standby'
                """.formatted(primaryPort));
        run(List.of("cp", "-a", "primary", "standby"));
        Files.createFile(folder.resolve("standby/standby.signal"));
        start("primary", primaryPort);
        startStandby();
    }

    /** Returns the certificate of both servers, which is for "localhost" and signs itself. */
    public Path certificate() {
        return folder.resolve("primary/server.crt");
    }

    /** Returns the primary's URL, for a new and empty schema. */
    public String create() {
        String schema = "test" + ++schemas;
        execute("CREATE SCHEMA " + schema);
        return url() + "&currentSchema=" + schema;
    }

    public void execute(String... statements) {
        Backend.execute(null, url(), statements);
    }

    /** Changes a setting of the primary, and waits until new sessions have it. */
    public void reload(String name, String value) {
        execute("ALTER SYSTEM SET " + name + " = '" + value + "'", "SELECT pg_reload_conf()");
        Waiting.until(() -> Backend.query(url(), "SHOW " + name).equals(value));
    }

    /** Tells whether a commit is waiting for the standby. */
    public boolean hasWaitingCommit() {
        return !Backend.query(url(), "SELECT COUNT(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'")
                .equals("0");
    }

    public void cancelWaitingCommits() {
        execute("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
    }

    public void startStandby() {
        if (!standbyRuns) {
            start("standby", standbyPort);
            standbyRuns = true;
            Waiting.until(
                    () -> Backend.query(url(), "SELECT COUNT(*) FROM pg_stat_replication WHERE sync_state = 'quorum'")
                            .equals("1"));
        }
    }

    public void stopStandby() {
        if (standbyRuns) {
            postgres("pg_ctl", "stop", "-D", "standby", "-m", "fast");
            standbyRuns = false;
        }
    }

    @Override
    public void close() {
        try {
            stopStandby();
        } finally {
            postgres("pg_ctl", "stop", "-D", "primary", "-m", "immediate");
        }
    }

    private String url() {
        return "jdbc:postgresql://127.0.0.1:" + primaryPort + "/postgres?user=postgres&sslmode=disable";
    }

    private void start(String name, int port) {
        postgres("pg_ctl", "start", "-D", name, "-l", name + ".log", "-o", "-p " + port);
    }

    private void postgres(String program, String... arguments) {
        // PostgreSQL refuses to run as root. In a user namespace of its own, it is nobody.
        List<String> command = new ArrayList<>(new UnixSystem().getUid() == 0 ? List.of("unshare", "-U") : List.of());
        command.add(programs.resolve(program).toString());
        command.addAll(List.of(arguments));
        run(command);
    }

    private void run(List<String> command) {
        try {
            Process process = new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            assertEquals(0, process.onExit().join().exitValue(), output);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static int freePort() {
        try (ServerSocket socket = new ServerSocket(0)) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
