package dev.halfkey.server.internal.database;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.proto.server.KeyControls;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.server.internal.store.AsTheServer;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.ClientTable;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.KeyTable;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.server.testing.Rows;
import dev.halfkey.shaded.protobuf.ByteString;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.sqlite.Function;
import org.sqlite.SQLiteDataSource;

/** Upgrades a database that holds one of everything that release 1.0.0 could store. */
class FirstReleaseDatabaseTest {
    private static final String ID = "CAST('id' AS BYTES)";

    /** Release 1.0.0 runs at least one of these in every use of a key and in every change that it acknowledges. */
    private static final List<String> OLD_STATEMENTS = List.of(
            "SELECT c.name, c.pin, c.revoked, c.enrolled_at, k.client, k.id, k.name, k.description, k.public_key,"
                    + " k.imported, k.created_at, k.deleted, k.disabled, k.signatures, k.lock_reason, k.lock_gated,"
                    + " k.epoch, k.min_epoch, k.unlocks, k.strikes, k.mark, k.mark_expires_at, k.per_hour,"
                    + " COALESCE(g.position, 0) > 0, g.epoch, g.created_at FROM clients c"
                    + " LEFT JOIN keys k ON k.client = c.name AND k.id = " + ID + " AND NOT k.deleted"
                    + " LEFT JOIN generations g ON g.client = k.client AND g.key_id = k.id AND g.number = 1"
                    + " AND g.id = " + ID + " WHERE c.name = 'a'",
            "INSERT INTO audit (at, client, key_name, key_id, action, outcome, digest, path, detail, ordinal)"
                    + " VALUES (1, 'a', '', " + ID + ", 'enroll', 'done', " + ID + ", '', '', 0)",
            "INSERT INTO keys (client, id, name, description, public_key, imported, created_at, deleted)"
                    + " VALUES ('a', " + ID + ", 'k', " + ID + ", " + ID + ", FALSE, 1, FALSE)",
            "UPDATE keys SET disabled = FALSE, signatures = 0, lock_reason = '', lock_gated = FALSE, epoch = 0,"
                    + " min_epoch = 0, unlocks = 0, strikes = 0, mark = '', mark_expires_at = 0, per_hour = NULL"
                    + " WHERE client = 'a' AND id = " + ID,
            "UPDATE keys SET mark = '', mark_expires_at = 0 WHERE client = 'a' AND id = " + ID + " AND mark = 'm'",
            "UPDATE keys SET deleted = TRUE WHERE client = 'a' AND id = " + ID,
            "DELETE FROM keys WHERE client = 'a' AND id = " + ID,
            "DELETE FROM generations WHERE client = 'a' AND key_id = " + ID + " AND number = 1 AND id = " + ID);

    @TempDir
    Path dir;

    private String url;

    @ParameterizedTest
    @EnumSource
    void upgrade_losesNothing(Backend backend) {
        fill(backend);
        assertUpgradesWhole();
    }

    @Test
    @Tag("heavy")
    void upgrade_ofSqliteInAProcessThatIsKilled_losesNothing() throws Exception {
        fill(Backend.SQLITE);
        execute("CREATE TRIGGER pause AFTER INSERT ON halfkey_schema BEGIN SELECT pause(); END");
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Dorg.sqlite.tmpdir=" + dir,
                        "-cp",
                        System.getProperty("java.class.path"),
                        PausedUpgrade.class.getName(),
                        file().toString())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try {
            assertEquals("paused", process.inputReader().readLine());
        } finally {
            process.destroyForcibly().waitFor();
        }
        assertTrue(Files.size(dir.resolve("halfkey.db-wal")) > 0, "part of the upgrade reached the disk");

        execute("DROP TRIGGER pause");
        assertUpgradesWhole();
    }

    @ParameterizedTest
    @EnumSource
    void statementsOfARunningOldNode_allFailAfterTheUpgrade(Backend backend) throws SQLException {
        url = MigrationTest.firstRelease(backend, file());
        try (Connection node = DriverManager.getConnection(url != null ? url : "jdbc:sqlite:" + file())) {
            List<PreparedStatement> prepared = new ArrayList<>();
            for (String text : OLD_STATEMENTS) {
                prepared.add(node.prepareStatement(typed(text)));
            }
            // PostgreSQL's driver keeps a statement on the server from its fifth use.
            for (int i = 0; i < 6; i++) {
                for (PreparedStatement statement : prepared) {
                    if (statement.execute()) {
                        statement.getResultSet().close();
                    }
                }
            }

            new Database(Dialect.of(url, file())).close();

            for (PreparedStatement statement : prepared) {
                SQLException failure = assertThrows(SQLException.class, statement::execute);
                assertTrue(failure.getMessage().contains("column"), failure::getMessage);
            }
        }
    }

    private void fill(Backend backend) {
        url = MigrationTest.firstRelease(backend, file());
        String key = "INSERT INTO keys VALUES ('a', CAST('%s' AS BYTES), '%s', CAST('about' AS BYTES),"
                + " CAST('point' AS BYTES), TRUE, 7, %s)";
        String generation = "INSERT INTO generations VALUES ('a', CAST('dkls' AS BYTES), %d, " + ID + ", %d, 1, 8, "
                + ID + ", " + ID + ", CAST('sealed' AS BYTES))";
        execute(
                key.formatted("dkls", "k", "FALSE, TRUE, 5, 9, 'OT', FALSE, 2, 0, 0, 0, '', 0"),
                key.formatted("gone", "k", "TRUE, FALSE, NULL, 0, 'OT', FALSE, 1, 0, 0, 0, '', 0"),
                key.formatted("lindell", "l", "FALSE, FALSE, 0, 3, 'DECRYPT', TRUE, 4, 3, 1, 2, 'node', 6"),
                generation.formatted(1, 1),
                generation.formatted(2, 0),
                "INSERT INTO fences VALUES ('a', CAST('dkls' AS BYTES), 3, " + ID + ")",
                "INSERT INTO audit (at, client, key_name, key_id, action, outcome, digest, path, detail, ordinal)"
                        + " VALUES (11, 'a', 'k', CAST('dkls' AS BYTES), 'sign', 'signed', " + ID + ", 'm/1', '', 9)");
    }

    private void assertUpgradesWhole() {
        KeyControls.Builder lindell = KeyControls.newBuilder()
                .setPerHour(0)
                .setSignatures(3)
                .setUnlogged(3)
                .setLockReason("DECRYPT")
                .setLockMayHaveLeaked(true)
                .setEpoch(4)
                .setMinEpoch(3)
                .setUnlocks(1)
                .setStrikes(2)
                .setLeaseHolder("node")
                .setLeaseExpiresMillis(6);
        KeyControls.Builder dkls = KeyControls.newBuilder()
                .setDisabled(true)
                .setPerHour(5)
                .setSignatures(9)
                .setUnlogged(9)
                .setEpoch(2);
        List<SharingRow> expected = List.of(
                sharing("dkls", "k", dkls).setLockReason("OT").build(),
                sharing("gone", "k", KeyControls.newBuilder().setEpoch(1))
                        .setLockReason("OT")
                        .setDeleted(true)
                        .build(),
                sharing("lindell", "l", lindell).build());
        SharingId id = SharingId.of(expected.get(0));
        try (Database database = new Database(Dialect.of(url, file()))) {
            database.use(TagKey.derive(Rows.PIN));
            AsTheServer.tagAllRows(database);
            database.snapshot(sql -> {
                assertEquals(expected, SharingTable.after(sql, SharingRow.getDefaultInstance(), 10));
                assertEquals(3, ClientTable.keyCount(sql, "a"));
                assertEquals(
                        List.of("2 at 0: sealed", "1 at 1: sealed"),
                        GenerationTable.of(sql, id).stream()
                                .map(row -> row.getGeneration().getNumber() + " at " + row.getPosition() + ": "
                                        + row.getShare().toStringUtf8())
                                .toList());
                assertTrue(GenerationTable.isFenced(
                        sql,
                        id,
                        Rows.generation(3).toBuilder()
                                .setId(ByteString.copyFromUtf8("id"))
                                .build()));
                assertEquals(Optional.of(11L), AuditTable.timeOf(sql, id.asFirstSharing(), 9));
                assertEquals(
                        "m/1", AuditTable.list(sql, Map.of(), 10, false).get(0).getPath());
                return true;
            });
        }
    }

    private static SharingRow.Builder sharing(String id, String name, KeyControls.Builder controls) {
        return KeyTable.withDefaults(SharingRow.newBuilder()
                        .setClient("a")
                        .setId(ByteString.copyFromUtf8(id))
                        .setName(name)
                        .build())
                .toBuilder()
                .setDescription(ByteString.copyFromUtf8("about"))
                .setPublicKey(ByteString.copyFromUtf8("point"))
                .setImported(true)
                .setCreatedMillis(7)
                .setLockEpoch(controls.getEpoch())
                .setControls(controls);
    }

    private void execute(String... statements) {
        Backend.execute(dir, url, Stream.of(statements).map(this::typed).toArray(String[]::new));
    }

    private String typed(String statement) {
        return statement.replace("BYTES", url == null ? "BLOB" : "BYTEA");
    }

    private Path file() {
        return dir.resolve("halfkey.db");
    }

    /** Upgrades a SQLite file, and stops for good when a trigger calls pause(). */
    static final class PausedUpgrade {
        private PausedUpgrade() {}

        public static void main(String[] arguments) {
            Sqlite sqlite = new Sqlite(Path.of(arguments[0]));
            SQLiteDataSource pausing = new SQLiteDataSource() {
                @Override
                public Connection getConnection() throws SQLException {
                    Connection connection = sqlite.migrationSource().getConnection();
                    // Without room in memory, changed pages go to the disk before the commit.
                    connection.createStatement().execute("PRAGMA cache_size = 1");
                    Function.create(connection, "pause", new Function() {
                        @Override
                        protected void xFunc() {
                            System.out.println("paused");
                            new Semaphore(0).acquireUninterruptibly();
                        }
                    });
                    return connection;
                }
            };
            Dialect dialect = (Dialect) Proxy.newProxyInstance(
                    Dialect.class.getClassLoader(),
                    new Class<?>[] {Dialect.class},
                    (proxy, method, values) ->
                            method.getName().equals("migrationSource") ? pausing : method.invoke(sqlite, values));
            new Database(dialect).close();
        }
    }
}
