package dev.halfkey.server.internal.admin;

import static dev.halfkey.testing.Expect.error;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.ErrorCode;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.server.KeyControls;
import dev.halfkey.server.Adapters;
import dev.halfkey.server.AuditQuery;
import dev.halfkey.server.ServerAdmin;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.lockout.LockoutRules;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.KeyTable;
import dev.halfkey.server.internal.store.Store;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.server.testing.Rows;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class BackupTest {
    private static final char[] PASSPHRASE = "a long passphrase".toCharArray();

    @TempDir
    Path dir;

    @ParameterizedTest
    @CsvSource({"SQLITE, POSTGRES", "POSTGRES, SQLITE"})
    void restore_onANewMachineWithTheOtherDatabase_bringsEverythingOnce(Backend from, Backend to) throws IOException {
        String url = to.create();
        try (Store old = Store.open(dir.resolve("old"), from.create())) {
            for (int i = 0; i <= 100; i++) {
                Rows.addKey(old, "k" + i);
            }
            Rows.addGeneration(old, "k0", 2, true);
            Rows.addGeneration(old, "k0", 3, false);
            Rows.guard(
                    old,
                    "k0",
                    guard -> LockoutRules.lock(guard, "CHECK", false).toBuilder()
                            .setStrikes(2)
                            .setLeaseHolder("m")
                            .setPerHour(7)
                            .build());
            new Control(old).peer("berlin", "11".repeat(32));
            old.database().change(Scope.ALL, sql -> {
                GenerationTable.fence(sql, Rows.id("k0"), Rows.generation(9));
                for (int i = 0; i < 1001; i++) {
                    AuditTable.add(sql, AuditRow.newBuilder().setMillis(5).setAction("sign"), AuditTable.REFUSED, "");
                }
            });
            assertEquals(101, Backup.write(old, file(), PASSPHRASE));
            assertFalse(Files.readString(file(), StandardCharsets.ISO_8859_1).contains("share"));

            assertEquals(List.of(), restore("new", url));
            assertEquals(List.of(), restore("new", url));

            try (Store fresh = Store.open(dir.resolve("new"), url)) {
                assertEquals(old.identity().pin(), fresh.identity().pin());
                assertEquals(List.of("k0 share 3?", "k0 share 1", "k0 share 2"), Rows.shares(fresh, "k0"));
                assertEquals(List.of("k99 share 1"), Rows.shares(fresh, "k99"));
                assertEquals(Rows.key(old, "k0"), Rows.key(fresh, "k0"));
                ServerAdmin listings = Adapters.admin(fresh);
                assertEquals(101, Adapters.admin(fresh).keys().size());
                assertEquals(Adapters.admin(old).clients(), listings.clients());
                assertEquals(Map.of("berlin", "11".repeat(32)), listings.peers());
                assertEquals(
                        1001,
                        listings.audit(AuditQuery.all().action("sign").limit(5000))
                                .size());
                boolean fenced =
                        fresh.database().read(sql -> GenerationTable.isFenced(sql, Rows.id("k0"), Rows.generation(9)));
                assertTrue(fenced);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void restore_overALaterState_keepsItAndSaysSo(Backend backend) {
        String url = backend.create();
        try (Store store = Store.open(dir.resolve("live"), url)) {
            List.of("k", "gone", "reused").forEach(name -> Rows.addKey(store, name));
            Backup.write(store, file(), PASSPHRASE);
            Rows.addGeneration(store, "k", 2, true);
            Rows.erase(store, "k", 1);
            Rows.guard(
                    store,
                    "k",
                    guard -> LockoutRules.lock(LockoutRules.strike(guard), "CHECK", false).toBuilder()
                            .setLeaseHolder("m")
                            .setDisabled(true)
                            .build());
            Rows.guard(store, "gone", guard -> LockoutRules.lock(guard, "CHECK", true));
            for (String name : List.of("gone", "reused")) {
                Rows.erase(store, name, 1);
                store.database()
                        .change(
                                Scope.ALL,
                                sql -> KeyTable.setDeleted(sql, Rows.id(name).asFirstSharing(), true));
            }
            var successor = Rows.key(store, "reused").toBuilder()
                    .setId(Rows.id("new").id())
                    .setDeleted(false);
            store.database()
                    .change(
                            Scope.ALL,
                            sql -> KeyTable.insert(sql, successor.clearCreator().build()));
            new Control(store).revoke(Rows.CLIENT);
            KeyControls before = Rows.guard(store, "k");

            String notes = String.join("\n", restore("live", url));

            assertEquals(List.of("k share 2"), Rows.shares(store, "k"));
            assertEquals(before, Rows.guard(store, "k"));
            assertEquals(List.of("gone share 1"), Rows.shares(store, "gone"));
            assertEquals(List.of(), Rows.shares(store, "reused"));
            assertTrue(Adapters.admin(store).clients().get(0).isRevoked());
            for (String note : List.of(
                    "alice stays revoked",
                    "k keeps generation 2",
                    "k stays locked",
                    "k stays disabled",
                    "gone stays locked",
                    "gone was deleted",
                    "reused was not restored")) {
                assertTrue(notes.contains(note), notes);
            }
        }
    }

    @Test
    void restore_overAnEarlierState_bringsItUpToDate() {
        try (Store store = Store.open(dir.resolve("live"), null)) {
            Rows.addKey(store, "k");
            Rows.addGeneration(store, "k", 2, true);
            Rows.guard(store, "k", guard -> LockoutRules.lock(guard, "CHECK", true));
            Backup.write(store, file(), PASSPHRASE);
            Rows.erase(store, "k", 2);
            Rows.addGeneration(store, "k", 2, false);
            Rows.guard(store, "k", guard -> KeyControls.getDefaultInstance());

            assertTrue(restore("live", null).get(0).contains("moved on from generation 1"));
            assertEquals(List.of("k share 1", "k share 2"), Rows.shares(store, "k"));
            assertTrue(Rows.guard(store, "k").getLockMayHaveLeaked());

            new Control(store).unlock(Rows.CLIENT, "k");
            KeyControls unlocked = Rows.guard(store, "k");
            restore("live", null);
            assertEquals(unlocked, Rows.guard(store, "k"));
        }
    }

    @Test
    void restore_overADamagedShare_repairsItAndKeepsLaterKeys() {
        try (Store store = Store.open(dir.resolve("live"), null)) {
            Rows.addKey(store, "k");
            Rows.addGeneration(store, "k", 2, false);
            Backup.write(store, file(), PASSPHRASE);
            store.database()
                    .change(Scope.ALL, sql -> GenerationTable.commit(sql, Rows.id("k"), Rows.generation(2), Rows.PIN));
            Backend.execute(dir.resolve("live"), null, "UPDATE generations SET share = zeroblob(40)");
            Rows.addKey(store, "later");
            error(ErrorCode.DAMAGED_STORE, () -> Rows.shares(store, "k"), "Restore a backup");

            String notes = String.join("\n", restore("live", null));

            assertEquals(List.of("k share 1", "k share 2"), Rows.shares(store, "k"));
            assertEquals(List.of("later share 1"), Rows.shares(store, "later"));
            assertTrue(notes.contains("damaged share of generation 2"), notes);
        }
    }

    @Test
    void restore_afterAPeerWasRemoved_leavesItOut() {
        try (Store store = Store.open(dir.resolve("live"), null)) {
            Control operator = new Control(store);
            operator.peer("berlin", "11".repeat(32));
            Backup.write(store, file(), PASSPHRASE);
            operator.removePeer("berlin");

            assertEquals(List.of("Peer berlin stays removed."), restore("live", null));
            assertEquals(Map.of(), Adapters.admin(store).peers());
        }
    }

    @Test
    void restore_intoAnotherServer_isRefusedUnlessThatIsUnused() throws IOException {
        try (Store source = Store.open(dir.resolve("source"), null);
                Store used = Store.open(dir.resolve("used"), null)) {
            Rows.addKey(source, "k");
            Rows.addKey(used, "k");
            Backup.write(source, file(), PASSPHRASE);
            byte[] keyFile = Files.readAllBytes(used.keyFile().path());

            error(ErrorCode.BAD_INPUT, () -> restore("used", null), "another server");
            error(ErrorCode.BAD_INPUT, () -> restore("used", Backend.POSTGRES.create()), "another server");
            error(
                    ErrorCode.BAD_INPUT,
                    () -> Backup.write(used, used.keyFile().path(), PASSPHRASE),
                    "not a server backup");
            assertArrayEquals(keyFile, Files.readAllBytes(used.keyFile().path()));

            Store.open(dir.resolve("unused"), null).close();
            assertTrue(restore("unused", null).get(0).contains("identity"));
            try (Store adopted = Store.open(dir.resolve("unused"), null)) {
                assertEquals(source.identity().pin(), adopted.identity().pin());
                assertEquals(List.of("k share 1"), Rows.shares(adopted, "k"));
            }
        }
    }

    @Test
    void restore_damagedOrWithTheWrongPassphrase_createsNothing() throws IOException {
        try (Store store = Store.open(dir.resolve("live"), null)) {
            Rows.addKey(store, "k");
            Backup.write(store, file(), PASSPHRASE);
        }
        error(
                ErrorCode.WRONG_PASSPHRASE,
                () -> ServerAdmin.restore(dir.resolve("new"), null, file(), "x".toCharArray()));
        byte[] whole = Files.readAllBytes(file());
        int head = Integer.BYTES + ByteBuffer.wrap(whole).getInt();
        int second = head + Integer.BYTES + ByteBuffer.wrap(whole).getInt(head);
        byte[] flipped = whole.clone();
        flipped[whole.length - 1] ^= 1;
        byte[] chunkDropped = ByteBuffer.allocate(whole.length - second + head)
                .put(whole, 0, head)
                .put(whole, second, whole.length - second)
                .array();

        for (byte[] damaged : List.of(
                new byte[0],
                "some other file".getBytes(StandardCharsets.UTF_8),
                Arrays.copyOf(whole, second),
                Arrays.copyOf(whole, whole.length + 1),
                flipped,
                chunkDropped)) {
            Files.write(file(), damaged);
            error(ErrorCode.DAMAGED_STORE, () -> restore("new", null), "server backup");
        }
        assertFalse(Files.exists(dir.resolve("new")));
    }

    private Path file() {
        return dir.resolve("backup");
    }

    private List<String> restore(String folder, String url) {
        return ServerAdmin.restore(dir.resolve(folder), url, file(), PASSPHRASE);
    }
}
