package dev.halfkey.server.internal.cli;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.proto.server.KeyControls;
import dev.halfkey.proto.server.PolicyRow;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.database.Dialect;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.store.Grants;
import dev.halfkey.server.internal.store.PolicyTable;
import dev.halfkey.server.internal.store.RecoveryKeyTable;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.internal.store.Store;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.server.testing.Rows;
import dev.halfkey.testing.Releases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Restores that meet rows which the server has not tagged. */
class RestoreOverEditsTest extends Shell {
    private static final String ANOTHER_PIN = "UPDATE settings SET value = 'x' WHERE name = 'pin'";

    private String url;

    @Test
    void databaseWithKeys_doesNotPassForUnused() {
        backUpAKey();
        edit("DELETE FROM clients", ANOTHER_PIN, "UPDATE keys SET owner = 'mallory'");

        fails(7, "belongs to a server whose master.key is not in", "restore", file("backup"));
    }

    @ParameterizedTest
    @EnumSource
    void databaseThatLooksUnused_getsNoForgedRowTagged(Backend backend) {
        url = backend.create();
        environment.put("HALFKEY_DB", url);
        backUpAKey();
        ok("peer", "forged", "11".repeat(32));
        edit(
                "DELETE FROM clients",
                "DELETE FROM generations",
                "DELETE FROM sharings",
                "DELETE FROM keys",
                ANOTHER_PIN,
                "UPDATE peers SET tag = NULL",
                "UPDATE policy SET set_at = 9000000000000, text = 'forged'",
                "UPDATE audit SET action = 'policy', at = 9000000000000 WHERE action = 'peer'");

        ok("restore", file("backup"));

        assertFalse(ok("peers").contains("forged"), out);
        assertTrue(ok("audit", "--verify").contains("taken as found"), out);
        try (Store store = Store.open(serverDir(), url)) {
            assertEquals(
                    PolicyRow.getDefaultInstance(),
                    store.database().read(PolicyTable::read).row());
        }
    }

    @Test
    void newBackup_mergesIntoAStoreOfTheFirstRelease() throws IOException {
        copyFirstRelease(serverDir());
        ok("keys");
        assertTrue(err.startsWith("Upgraded the database"), err);
        ok("peer", "later", "11".repeat(32));
        ok("backup", "--out", file("backup"));
        copyFirstRelease(dir.resolve("old"));
        environment.put("HALFKEY_DIR", file("old"));

        ok("restore", file("backup"));

        assertTrue(ok("peers").contains("later"), out);
        ok("audit", "--verify");
    }

    @Test
    void forgedEndOfTheOwnersSharing_keepsNoShareOutOfARestore() {
        backUpAKey();
        edit("INSERT INTO grants (client, sharing_id, creator, key_id, user_pin, owner_pin, offer, ended, tag)"
                + " SELECT client, sharing_id, client, sharing_id, x'', x'', x'', TRUE, x'' FROM generations");
        fails(7, "row for a grant to alice was changed", "restore", file("backup"));
        ok("audit", "--accept-changes");
        assertFalse((ok("restore", file("backup")) + err).contains("taken away"), err);
        ok("backup", "--out", file("later"));
        environment.put("HALFKEY_DIR", file("moved"));

        ok("restore", file("later"));

        try (Store store = Store.open(dir.resolve("moved"), null)) {
            assertEquals(List.of("k share 1"), Rows.shares(store, "k"));
        }
    }

    @ParameterizedTest
    @EnumSource
    void endedGrant_thatWasMovedOrDeleted_stopsAMergeThatWouldReviveIt(Backend backend) {
        url = backend.create();
        environment.put("HALFKEY_DB", url);
        try (Store store = Store.open(serverDir(), url)) {
            Rows.addKey(store, "k");
            SharingRow granted = Rows.sharing(store, Rows.addAcceptedSharing(store, "k", "ci", "k"));
            ok("backup", "--out", file("backup"));
            store.database().change(Scope.ALL, sql -> Grants.end(sql, granted));
        }
        ok("audit", "--verify");

        edit("UPDATE grants SET client = 'other'");
        fails(7, "row for a grant to other was changed", "restore", file("backup"));
        edit("UPDATE grants SET client = 'ci', ended = FALSE");
        fails(7, "row for a grant to ci was changed", "audit", "--verify");
        ok("audit", "--accept-changes");
        assertTrue((ok("restore", file("backup")) + err).contains("stays taken away"), err);

        edit("DELETE FROM grants");
        fails(7, "grants", "audit", "--verify");
        fails(7, "was put back. Restore into a new folder", "restore", file("backup"));
        edit("UPDATE audit_heads SET total = 1 WHERE chain = 9");
        fails(7, "record of the tables' sums", "restore", file("backup"));
        try (Store store = Store.open(serverDir(), url)) {
            assertEquals(
                    1,
                    store.database()
                            .read(sql -> SharingTable.of(sql, Rows.id("k").asFirstSharing()))
                            .size());
        }
    }

    @Test
    void restoreIntoNewTables_tagsNoRowThatAppearsInThem() throws IOException {
        backUpAKey();
        environment.put("HALFKEY_DIR", file("new"));
        Path database = Files.createDirectory(dir.resolve("new")).resolve("halfkey.db");
        Files.createSymbolicLink(database, dir.resolve("missing/file"));
        // The restore writes its key file, and then stops since it cannot create the database.
        execute("restore", file("backup"));
        assertTrue(database.toFile().delete() && Files.exists(dir.resolve("new/master.key")));
        new Database(Dialect.of(null, database)).close();
        Backend.execute(dir.resolve("new"), null, "INSERT INTO clients VALUES ('mallory', x'01', FALSE, 1, NULL)");

        fails(7, "Nothing was restored", "restore", file("backup"));
    }

    @Test
    void upgrade_dropsRowsFromTablesThatTheFirstReleaseLacked() throws IOException {
        copyFirstRelease(serverDir());
        new Database(Dialect.of(null, serverDir().resolve("halfkey.db"))).close();
        edit("INSERT INTO recovery_keys SELECT client, id, x'01', 1, TRUE, x'', 0, x'' FROM sharings");

        ok("audit", "--verify");

        try (Store store = Store.open(serverDir(), null)) {
            assertEquals(List.of(), store.database().read(sql -> RecoveryKeyTable.of(sql, "alice")));
        }
    }

    @Test
    void backupOfAChangedKey_replacesNoFile_andItsMergeOnlyDisablesTheKey() throws IOException {
        backUpAKey();
        byte[] good = Files.readAllBytes(dir.resolve("backup"));
        edit("UPDATE keys SET unlocks = 2");

        fails(7, "No backup was written", "backup", "--out", file("backup"));
        assertArrayEquals(good, Files.readAllBytes(dir.resolve("backup")));
        fails(7, "keep the older backups", "backup", "--out", file("changed"));

        edit("UPDATE keys SET unlocks = 0");
        assertTrue((ok("restore", file("changed")) + err).contains("did not verify"), err);
        try (Store store = Store.open(serverDir(), null)) {
            assertEquals(KeyControls.newBuilder().setDisabled(true).build(), Rows.guard(store, "k"));
        }
    }

    private void backUpAKey() {
        try (Store store = Store.open(serverDir(), url)) {
            Rows.addKey(store, "k");
        }
        ok("invite", "bob");
        ok("backup", "--out", file("backup"));
    }

    private static void copyFirstRelease(Path to) throws IOException {
        Files.createDirectory(to);
        for (Path file : Releases.children(Releases.all().get(0).resolve("stored/s0"))) {
            Files.copy(file, to.resolve(file.getFileName()));
        }
    }

    private void edit(String... statements) {
        Backend.execute(serverDir(), url, statements);
    }
}
