package dev.halfkey.server.internal.database;

import static dev.halfkey.server.testing.Background.inBackground;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.server.internal.store.Store;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.server.testing.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MigrationTest {
    @TempDir
    Path dir;

    @Test
    void openExisting_withoutTables_writesNothing() throws IOException {
        String url = Backend.POSTGRES.create();
        assertEquals(Optional.empty(), Database.openExisting(dialect(url)));
        assertEquals("0", Backend.query(url, "SELECT COUNT(*) FROM pg_tables WHERE schemaname = current_schema()"));

        assertEquals(Optional.empty(), Database.openExisting(dialect(null)));
        assertFalse(Files.exists(file()));
        Files.createFile(file());
        assertEquals(Optional.empty(), Database.openExisting(dialect(null)));
        assertEquals(0, Files.size(file()));
    }

    @Test
    void upgrade_cutOffAtItsLastCommit_canBeRepeated() throws Exception {
        String url = firstRelease(Backend.POSTGRES);
        Backend.execute(
                dir,
                url,
                "CREATE TABLE barrier ()",
                "CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN LOCK barrier; RETURN NULL; END'",
                "CREATE CONSTRAINT TRIGGER pause AFTER INSERT ON halfkey_schema INITIALLY DEFERRED"
                        + " FOR EACH ROW EXECUTE FUNCTION pause()");
        String indexes = "SELECT COUNT(*) FROM pg_indexes WHERE schemaname = current_schema()";
        String before = Backend.query(url, indexes);
        try (Connection blocker = DriverManager.getConnection(url)) {
            blocker.createStatement().execute("BEGIN; LOCK barrier");
            Future<Database> upgrade = inBackground(() -> new Database(dialect(url)));
            String kill = "SELECT COUNT(pg_terminate_backend(pid)) FROM pg_locks"
                    + " WHERE NOT granted AND relation = 'barrier'::regclass";
            Waiting.until(() -> upgrade.isDone() || Backend.query(url, kill).equals("1"));
            assertThrows(ExecutionException.class, upgrade::get);
        }

        assertEquals(before, Backend.query(url, indexes));
        assertUpgraded(new Database(dialect(url)));
    }

    @Test
    void upgrade_ofSqliteThatFailsAtItsLastStep_canBeRepeated() {
        firstRelease(Backend.SQLITE);
        Backend.execute(
                dir, null, "CREATE TRIGGER cut BEFORE INSERT ON halfkey_schema BEGIN SELECT RAISE(ABORT, 'cut'); END");
        assertThrows(StoreFailure.class, () -> new Database(dialect(null)));

        Backend.execute(dir, null, "DROP TRIGGER cut");
        assertUpgraded(new Database(dialect(null)));
    }

    @ParameterizedTest
    @EnumSource
    void upgrade_bySeveralNodesAtOnce_runsOnce(Backend backend) throws Exception {
        String url = firstRelease(backend);
        List<Future<Store>> nodes = Stream.generate(() -> inBackground(() -> Store.open(dir, url)))
                .limit(3)
                .toList();

        for (Future<Store> node : nodes) {
            assertUpgraded(node.get().database());
        }
    }

    private static void assertUpgraded(Database database) {
        try (database) {
            assertTrue(Schema.VERSION > 1);
            assertEquals(
                    Optional.of(Schema.VERSION),
                    database.read(sql -> sql.one("SELECT COUNT(*) FROM halfkey_schema", Sql.Columns::count)));
        }
    }

    private String firstRelease(Backend backend) {
        return firstRelease(backend, file());
    }

    /** Makes the tables as 1.0.0 did. */
    static String firstRelease(Backend backend, Path file) {
        String url = backend.create();
        Flyway.configure()
                .dataSource(url != null ? url : "jdbc:sqlite:" + file, null, null)
                .table("halfkey_schema")
                .locations("classpath:dev/halfkey/server/schema")
                .placeholders(Dialect.of(url, file).types())
                .target("1")
                .load()
                .migrate();
        return url;
    }

    private Dialect dialect(String url) {
        return url != null ? new Postgres(url) : new Sqlite(file());
    }

    private Path file() {
        return dir.resolve("halfkey.db");
    }
}
