package dev.halfkey.server.internal.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.proto.server.GenerationRow;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.MasterKeyFile;
import dev.halfkey.server.internal.store.ShareSealer;
import dev.halfkey.server.internal.store.Store;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.server.testing.Rows;
import dev.halfkey.testing.Expect;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** One damaged share is reported, and holds up no other key. */
class DamagedShareTest extends Shell {
    private Store store;
    private String url;

    @AfterEach
    void close() {
        store.close();
    }

    @ParameterizedTest
    @CsvSource({
        "SQLITE, share",
        "POSTGRES, share",
        "SQLITE, master key id",
        "SQLITE, description",
        "SQLITE, generation id",
        "SQLITE, generation number"
    })
    void backup_savesHealthyKeysAndKeepsTheGoodCopy_whichRepairsTheKey(Backend backend, String part) {
        open(backend);
        ok("backup", "--out", file("backup"));
        damage(part);
        Rows.addKey(store, "later");

        assertEquals(7, execute("keys", "--json"));
        assertEquals(List.of("damaged", "active", "active"), states());
        assertTrue(err.contains("alice/bad") && !err.contains("alice/good"), err);
        fails(7, "alice/bad", "backup", "--out", file("backup"));

        ok("restore", file("backup"));
        assertEquals(List.of("bad share 1"), Rows.shares(store, "bad"));
        ok("keys");
        ok("backup", "--out", file("backup"));
        ok("restore", file("backup"), "--dir", file("moved"), "--db", Backend.POSTGRES.create());
    }

    @Test
    void backup_withoutAGoodCopy_restoresTheKeyAsDamaged() {
        open(Backend.SQLITE);
        ok("backup", "--out", file("earlier"));
        damage("share");
        Rows.addKey(store, "later");
        fails(7, "alice/bad", "backup", "--out", file("backup"));

        environment.put("HALFKEY_DIR", file("moved"));
        assertEquals(7, execute("restore", file("backup")));
        assertTrue(err.contains("alice/bad"), err);
        assertEquals(7, execute("keys", "--json"));
        assertEquals(List.of("damaged", "active", "active"), states());

        ok("restore", file("earlier"));
        ok("restore", file("backup"));
        try (Store moved = Store.open(dir.resolve("moved"), null)) {
            assertEquals(List.of("bad share 1"), Rows.shares(moved, "bad"));
            assertEquals(List.of("later share 1"), Rows.shares(moved, "later"));
        }
    }

    @Test
    void backup_thatCannotReadTheGoodCopy_leavesTheEarlierFile() throws IOException {
        open(Backend.SQLITE);
        ok("backup", "--out", file("backup"));
        Files.copy(dir.resolve("backup"), dir.resolve("copy"));
        damage("share");
        environment.put("HALFKEY_SERVER_PASSPHRASE", "a new passphrase");

        fails(7, "Choose another file", "backup", "--out", file("backup"));

        assertEquals(-1, Files.mismatch(dir.resolve("backup"), dir.resolve("copy")));
    }

    @ParameterizedTest
    @EnumSource
    void rotate_resealsHealthyKeys_andKeepsTheOldMasterKeyUntilTheRepair(Backend backend) {
        open(backend);
        ok("backup", "--out", file("backup"));
        MasterKeyFile keyFile = store.keyFile();
        var old = keyFile.read().getMasterKeys(0);
        damage("share");

        for (int i = 0; i < 2; i++) {
            var before = row("good").getMasterKeyId();
            ok("rotate", "--stage");
            fails(7, "alice/bad", "rotate");
            assertFalse(before.equals(row("good").getMasterKeyId()));
            assertEquals(
                    List.of(ShareSealer.idOf(old), row("good").getMasterKeyId()),
                    keyFile.read().getMasterKeysList().stream()
                            .map(ShareSealer::idOf)
                            .toList());
        }

        ok("restore", file("backup"));
        ok("rotate");
        assertEquals(1, keyFile.read().getMasterKeysCount());
        assertEquals(List.of("bad share 1"), Rows.shares(store, "bad"));
        assertEquals(List.of("good share 1"), Rows.shares(store, "good"));
    }

    @Test
    void backup_ofADamagedLaterShare_keepsTheFileWithTheOnlyGoodOne_whichRepairsNothing() throws IOException {
        open(Backend.SQLITE);
        ok("backup", "--out", file("backup"));
        Files.copy(dir.resolve("backup"), dir.resolve("copy"));
        Rows.addGeneration(store, "bad", 2, true);
        Rows.erase(store, "bad", 1);
        Backend.execute(serverDir(), url, "UPDATE generations SET share = zeroblob(40) WHERE number = 2");

        fails(7, "choose another file", "backup", "--out", file("backup"));

        assertEquals(-1, Files.mismatch(dir.resolve("backup"), dir.resolve("copy")));
        assertEquals(7, execute("restore", file("backup")));
    }

    @Test
    void backup_ofAStoreThatLostOneShareAndHasAnotherDamaged_keepsTheFileWithBoth() throws IOException {
        open(Backend.SQLITE);
        ok("backup", "--out", file("backup"));
        Files.copy(dir.resolve("backup"), dir.resolve("copy"));
        damage("share");
        Backend.execute(
                serverDir(),
                url,
                "DELETE FROM generations WHERE sharing_id IN (SELECT id FROM keys WHERE name = 'good')");

        fails(7, "No backup was written", "backup", "--out", file("backup"));

        assertEquals(-1, Files.mismatch(dir.resolve("backup"), dir.resolve("copy")));
    }

    @Test
    void rotate_whenAShareNamesAnUnknownMasterKey_erasesNone() {
        open(Backend.SQLITE);
        var old = store.keyFile().read().getMasterKeys(0);
        damage("master key id");

        fails(7, "alice/bad", "rotate");

        assertEquals(old, store.keyFile().read().getMasterKeys(0));
    }

    private void open(Backend backend) {
        url = backend.create();
        environment.put("HALFKEY_DB", url);
        store = Store.open(serverDir(), url);
        Rows.addKey(store, "bad");
        Rows.addKey(store, "good");
    }

    private void damage(String part) {
        if (part.equals("description")) {
            Backend.execute(serverDir(), url, "UPDATE sharings SET description = x'ff' WHERE name = 'bad'");
            return;
        }
        if (part.startsWith("generation")) {
            String change = part.endsWith("id") ? "id = zeroblob(16)" : "number = 3";
            Backend.execute(
                    serverDir(),
                    url,
                    "UPDATE generations SET " + change
                            + " WHERE sharing_id = (SELECT id FROM keys WHERE name = 'bad')");
            return;
        }
        GenerationRow row = row("bad");
        GenerationRow.Builder damaged = part.equals("share")
                ? row.toBuilder().setShare(Expect.flip(row.getShare(), 20))
                : row.toBuilder().setMasterKeyId(Expect.flip(row.getMasterKeyId(), 0));
        Rows.erase(store, "bad", 1);
        store.database().change(Scope.ALL, sql -> GenerationTable.insert(sql, Rows.id("bad"), damaged.build()));
    }

    private GenerationRow row(String key) {
        return store.database()
                .read(sql -> GenerationTable.of(sql, Rows.id(key)))
                .get(0);
    }

    private List<String> states() {
        return out.lines()
                .map(line -> line.replaceAll(".*\"state\":\"([a-z-]+)\".*", "$1"))
                .toList();
    }
}
