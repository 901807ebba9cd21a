package dev.halfkey.server.internal.cli;

import static dev.halfkey.testing.Expect.error;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.proto.server.KeyControls;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.store.MasterKeyFile;
import dev.halfkey.server.internal.store.ShareSealer;
import dev.halfkey.server.internal.store.Store;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.server.testing.Rows;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What goes wrong when a server is restored somewhere else. */
class MovedServerTest extends Shell {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void backup_fromTheFolderLeftBehind_keepsTheNewerFile(boolean refreshed) {
        backUpAKey();
        ok("restore", file("backup"), "--dir", file("moved"));
        try (Store moved = Store.open(dir.resolve("moved"), null)) {
            if (refreshed) {
                Rows.addGeneration(moved, "k", 2, true);
            } else {
                Rows.addKey(moved, "later");
            }
        }
        ok("backup", "--out", file("backup"), "--dir", file("moved"));

        fails(2, "may have moved", "backup", "--out", file("backup"));
    }

    @Test
    void rotate_afterRestoringABackupWithTwoMasterKeys_keepsNeither() {
        ok("pin");
        ok("rotate", "--stage");
        ok("rotate", "--stage");
        assertTrue(err.contains("no new master key"), err);
        backUpAKey();
        ok("restore", file("backup"), "--dir", file("moved"));

        ok("rotate", "--dir", file("moved"));

        List<ByteString> kept = new MasterKeyFile(dir.resolve("moved")).read().getMasterKeysList();
        assertEquals(1, kept.size());
        assertFalse(new MasterKeyFile(serverDir()).read().getMasterKeysList().contains(kept.get(0)));
    }

    @Test
    void rotate_thatOnlyFinishesAnEarlierOne_saysSo() {
        try (Store store = Store.open(serverDir(), null)) {
            Rows.addKey(store, "k");
            ok("rotate", "--stage");
            store.database()
                    .change(
                            Scope.ALL,
                            sql -> ShareSealer.setCurrent(
                                    sql, store.keyFile().read().getMasterKeys(1)));
        }

        ok("rotate");

        assertTrue(err.contains("no new master key"), err);
    }

    @Test
    void restore_ofALockAndThenOfItsUnlock_countsTheFailureOnce() {
        KeyControls unlocked;
        try (Store store = Store.open(serverDir(), null)) {
            Rows.addKey(store, "k");
            Rows.guard(
                    store,
                    "k",
                    controls -> controls.toBuilder()
                            .setSignatures(100)
                            .setStrikes(1)
                            .setLockReason("CHECK")
                            .setLockMayHaveLeaked(true)
                            .setEpoch(1)
                            .build());
            ok("backup", "--out", file("locked"));
            ok("unlock", "alice/k");
            ok("backup", "--out", file("unlocked"));
            unlocked = Rows.guard(store, "k");
        }

        ok("restore", file("locked"), "--dir", file("moved"));
        ok("restore", file("unlocked"), "--dir", file("moved"));

        try (Store moved = Store.open(dir.resolve("moved"), null)) {
            assertEquals(unlocked, Rows.guard(moved, "k"));
        }
    }

    @Test
    void restore_unfinishedAndWithItsBackupLost_canBeAbandoned() {
        backUpAKey();
        fails(2, "No restore", "restore", "--abandon");
        fails(2, "either", "restore");
        fails(2, "either", "restore", file("backup"), "--abandon");
        Backend.execute(serverDir(), null, "INSERT INTO settings VALUES ('restoring', '9000000000000')");
        error(ErrorCode.DAMAGED_STORE, () -> Store.open(serverDir(), null), "abandon");
        fails(7, "abandon", "restore", file("backup"));

        ok("restore", "--abandon");

        Store.open(serverDir(), null).close();
        ok("restore", file("backup"));
        assertTrue(ok("audit", "--action", "restore", "--outcome", "aborted").contains("abandoned"));
    }

    @Test
    void folderWithoutItsDatabase_getsAdviceOnTheFlagFromTheCommandAlone() {
        ok("pin", "--db", Backend.POSTGRES.create());

        fails(7, "--db", "keys");
        assertFalse(assertThrows(SigningException.class, () -> Store.open(serverDir(), null))
                .getMessage()
                .contains("--"));
    }

    private void backUpAKey() {
        try (Store store = Store.open(serverDir(), null)) {
            Rows.addKey(store, "k");
        }
        ok("backup", "--out", file("backup"));
    }
}
