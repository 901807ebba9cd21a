package dev.halfkey.server.testing;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** The two databases. PostgreSQL starts once, on first use, and stops with the JVM. */
public enum Backend {
    SQLITE,
    POSTGRES;

    private static final AtomicInteger SCHEMAS = new AtomicInteger();

    /** Returns the URL of a new, empty database, which for SQLite is null. */
    public String create() {
        if (this == SQLITE) {
            return null;
        }
        String schema = "test" + SCHEMAS.incrementAndGet();
        String url = "jdbc:postgresql://127.0.0.1:" + Server.RUNNING.getPort()
                + "/postgres?user=postgres&currentSchema=" + schema + "&ApplicationName=" + schema;
        execute(null, url, "CREATE SCHEMA " + schema);
        return url;
    }

    /** Runs statements behind a store's back. */
    public static void execute(Path dir, String url, String... statements) {
        try (Connection connection =
                        DriverManager.getConnection(url != null ? url : "jdbc:sqlite:" + dir.resolve("halfkey.db"));
                Statement statement = connection.createStatement()) {
            for (String text : statements) {
                statement.execute(text);
            }
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    /** Returns the first value that a query of PostgreSQL gives. */
    public static String query(String url, String query) {
        try (Connection connection = DriverManager.getConnection(url);
                ResultSet rows = connection.createStatement().executeQuery(query)) {
            rows.next();
            return rows.getString(1);
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    /** Returns the port of the shared PostgreSQL server. */
    public static int postgresPort() {
        return Server.RUNNING.getPort();
    }

    /** Makes every write that is audited fail, as a full disk would, or lets them succeed again. */
    public static void setBroken(Path dir, String url, boolean broken) {
        execute(dir, url, broken ? "ALTER TABLE audit RENAME TO away" : "ALTER TABLE away RENAME TO audit");
    }

    private static final class Server {
        static final EmbeddedPostgres RUNNING = start();

        private static EmbeddedPostgres start() {
            try {
                return EmbeddedPostgres.builder()
                        .setPGStartupWait(Duration.ofMinutes(1))
                        .start();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
