package dev.halfkey.server.internal.store;

import static dev.halfkey.testing.Expect.error;
import static dev.halfkey.testing.Expect.flip;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.ErrorCode;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.server.GenerationRow;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.database.SettingsTable;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.database.StoreFailure;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.server.testing.Rows;
import dev.halfkey.server.testing.Waiting;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StoreTest {
    @TempDir
    Path dir;

    @ParameterizedTest
    @EnumSource
    void write_fromTwoNodesInEveryScope_losesNoUpdateAndKeepsNoFailedOne(Backend backend) {
        String url = backend.create();
        try (Store one = Store.open(dir, url);
                Store two = Store.open(dir, url)) {
            Rows.addKey(one, "k");
            List<Scope> scopes = List.of(
                    Scope.ALL,
                    Scope.of(Rows.CLIENT),
                    Rows.id("k").asFirstSharing().scope(Rows.CLIENT));
            List<CompletableFuture<Void>> threads = IntStream.range(0, 12)
                    .mapToObj(i -> CompletableFuture.runAsync(
                            () -> countTo(20, (i % 2 == 0 ? one : two).database(), scopes.get(i % 3)),
                            task -> new Thread(task).start()))
                    .toList();
            threads.forEach(CompletableFuture::join);

            assertEquals(12 * 20, Rows.guard(two, "k").getSignatures());
        }
    }

    @ParameterizedTest
    @EnumSource
    void snapshot_seesOneInstantAndHoldsUpNoWriter(Backend backend) {
        try (Store store = Store.open(dir, backend.create())) {
            Rows.addKey(store, "k");
            int seen = store.database().snapshot(sql -> {
                assertEquals(1, GenerationTable.of(sql, Rows.id("k")).size());
                Rows.addGeneration(store, "k", 2, false);
                return GenerationTable.of(sql, Rows.id("k")).size();
            });

            assertEquals(1, seen);
            assertEquals(List.of("k share 2?", "k share 1"), Rows.shares(store, "k"));
        }
    }

    @ParameterizedTest
    @EnumSource
    void write_duringAndAfterAnOutage_failsWholeThenWorks(Backend backend) {
        String url = backend.create();
        try (Store store = Store.open(dir, url)) {
            Runnable audited = () -> store.database().change(Scope.ALL, sql -> {
                SettingsTable.put(sql, "name", "value");
                AuditTable.add(sql, AuditRow.newBuilder(), AuditTable.DONE, "");
            });
            Backend.setBroken(dir, url, true);
            assertThrows(StoreFailure.class, audited::run);
            assertEquals(Optional.empty(), store.database().read(sql -> SettingsTable.get(sql, "name")));

            Backend.setBroken(dir, url, false);
            audited.run();
            assertEquals(1, store.database().read(AuditTable::lastId));
            assertTrue(store.database().isHealthy());
        }
    }

    @Test
    void health_afterAFailure_whileOnlySmallWritesFit_isBad() {
        try (Store store = Store.open(dir, null)) {
            Backend.execute(
                    dir,
                    null,
                    "CREATE TRIGGER nearly_full BEFORE INSERT ON settings WHEN length(NEW.value) > 1000"
                            + " BEGIN SELECT RAISE(ABORT, 'full'); END");
            assertThrows(
                    StoreFailure.class,
                    () -> store.database().change(Scope.ALL, sql -> SettingsTable.put(sql, "name", "x".repeat(2000))));
            assertFalse(store.database().isHealthy());

            Backend.execute(dir, null, "DROP TRIGGER nearly_full");
            Waiting.until(store.database()::isHealthy);
        }
    }

    @Test
    void write_afterPostgresDroppedEveryConnection_works() {
        String url = Backend.POSTGRES.create();
        try (Store store = Store.open(dir, url + "&options=-c%20synchronous_commit%3Doff")) {
            Backend.execute(
                    dir,
                    url,
                    "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity"
                            + " WHERE application_name = current_setting('application_name')"
                            + " AND pid <> pg_backend_pid()");
            Waiting.until(store.database()::isHealthy);

            assertEquals("on", setting(store, "SHOW synchronous_commit"));
        }
    }

    @ParameterizedTest
    @EnumSource
    void open_withAnotherServersFolderOrANewerSchema_isRefused(Backend backend) throws IOException {
        String url = backend.create();
        Store.open(dir, url).close();
        Path keyFile = new MasterKeyFile(dir).path();
        Path away = Files.move(keyFile, dir.resolve("away"));

        error(ErrorCode.DAMAGED_STORE, () -> Store.open(dir, url), "master.key");
        assertFalse(Files.exists(keyFile));
        Store.open(dir.resolve("other"), null).close();
        Files.copy(new MasterKeyFile(dir.resolve("other")).path(), keyFile);
        error(ErrorCode.DAMAGED_STORE, () -> Store.open(dir, url), "master.key");
        Files.write(keyFile, Arrays.copyOf(Files.readAllBytes(away), 100));
        error(ErrorCode.DAMAGED_STORE, () -> Store.open(dir, url), "damaged");
        Files.write(keyFile, Files.readAllBytes(away));
        Store.open(dir, url).close();
        Backend.execute(dir, url, "UPDATE halfkey_schema SET version = '99'");
        error(ErrorCode.DAMAGED_STORE, () -> Store.open(dir, url), "newer Halfkey");
    }

    @Test
    void open_withoutItsDatabaseOrWithADamagedOne_makesNoEmptyOne() throws IOException {
        Store.open(dir, Backend.POSTGRES.create()).close();

        error(ErrorCode.DAMAGED_STORE, () -> Store.open(dir, null), "Give the URL");
        Files.writeString(dir.resolve("halfkey.db"), "not a database".repeat(100));
        error(ErrorCode.DAMAGED_STORE, () -> Store.open(dir, null), "damaged");
    }

    @Test
    void share_movedOrAltered_doesNotOpen() {
        try (Store store = Store.open(dir, null)) {
            Rows.addKey(store, "k");
            SharingRow key = Rows.key(store, "k");
            GenerationRow row = firstRow(store);
            for (SharingRow.Builder other : List.of(
                    key.toBuilder().setClient("bob"),
                    key.toBuilder().setId(Rows.id("j").id()),
                    key.toBuilder().setName("j"),
                    key.toBuilder().setDescription(Rows.PIN))) {
                error(ErrorCode.DAMAGED_STORE, () -> store.vault().open(other.build(), row));
            }
            for (GenerationRow.Builder other : List.of(
                    row.toBuilder()
                            .setGeneration(row.getGeneration().toBuilder().setNumber(2)),
                    row.toBuilder().setGeneration(Rows.generation(2).toBuilder().setNumber(1)),
                    row.toBuilder().setShare(flip(row.getShare(), -1)))) {
                error(ErrorCode.DAMAGED_STORE, () -> store.vault().open(key, other.build()));
            }
        }
    }

    @Test
    void sqlite_isDurablePrivateAndForgetsWhatIsErased() throws IOException {
        Path folder = dir.resolve("new");
        try (Store store = Store.open(folder, null)) {
            Rows.addKey(store, "k");
            String box = firstRow(store).getShare().toString(StandardCharsets.ISO_8859_1);
            assertTrue(contents(folder).contains(box));
            assertFalse(contents(folder).contains("k share 1"));
            assertEquals("wal 2", setting(store, "PRAGMA journal_mode") + " " + setting(store, "PRAGMA synchronous"));

            store.database().snapshot(sql -> {
                assertEquals(1, GenerationTable.of(sql, Rows.id("k")).size());
                Rows.erase(store, "k", 1);
                store.database().scrub();
                return true;
            });
            assertTrue(contents(folder).contains(box), "a reader puts the scrub off");
            store.database().finishScrub();

            assertFalse(contents(folder).contains(box));
            assertEquals("rwx------", PosixFilePermissions.toString(Files.getPosixFilePermissions(folder)));
        }
    }

    private static void countTo(int count, Database database, Scope scope) {
        for (int i = 0; i < count; i++) {
            database.change(scope, StoreTest::increment);
            assertThrows(
                    IllegalStateException.class,
                    () -> database.change(scope, sql -> {
                        increment(sql);
                        throw new IllegalStateException();
                    }));
        }
    }

    private static void increment(Sql sql) {
        var guard = SharingTable.find(sql, Rows.id("k")).orElseThrow().getControls();
        KeyTable.setControls(
                sql,
                Rows.id("k").asFirstSharing(),
                guard.toBuilder().setSignatures(guard.getSignatures() + 1).build());
    }

    private static GenerationRow firstRow(Store store) {
        return store.database()
                .read(sql -> GenerationTable.of(sql, Rows.id("k")))
                .get(0);
    }

    private static String setting(Store store, String query) {
        return store.database()
                .write(Scope.ALL, sql -> sql.one(query, Sql.Columns::text))
                .orElseThrow();
    }

    /** Returns the bytes of all files, each of which must be its owner's alone. */
    private static String contents(Path folder) throws IOException {
        StringBuilder all = new StringBuilder();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.toList()) {
                assertEquals("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
                all.append(Files.readString(file, StandardCharsets.ISO_8859_1));
            }
        }
        return all.toString();
    }
}
