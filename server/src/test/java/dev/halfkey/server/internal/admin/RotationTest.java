package dev.halfkey.server.internal.admin;

import static dev.halfkey.testing.Expect.error;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.halfkey.ErrorCode;
import dev.halfkey.proto.server.ServerSecrets;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.store.MasterKeyFile;
import dev.halfkey.server.internal.store.ShareSealer;
import dev.halfkey.server.internal.store.Store;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.server.testing.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RotationTest {
    @TempDir
    Path dir;

    @Test
    void rotate_besideARunningServer_leavesTheOldKeyUseless() {
        try (Store server = Store.open(dir, null);
                Store operator = Store.open(dir, null)) {
            Rows.addKey(server, "k");
            ServerSecrets old = server.keyFile().read();

            new Rotation(operator).rotate();

            Rows.addGeneration(server, "k", 2, false);
            assertEquals(List.of("k share 2?", "k share 1"), Rows.shares(server, "k"));
            assertEquals(1, server.keyFile().read().getMasterKeysCount());
            assertFalse(server.keyFile().read().getMasterKeysList().contains(old.getMasterKeys(0)));
            server.keyFile().write(old);
            error(ErrorCode.DAMAGED_STORE, () -> Store.open(dir, null), "needs a master key");
        }
    }

    @Test
    void backup_onANodeThatMissedARotation_isRefusedAndCallsNoShareDamaged() throws IOException {
        String url = Backend.POSTGRES.create();
        MasterKeyFile stale = new MasterKeyFile(Files.createDirectory(dir.resolve("two")));
        try (Store one = Store.open(dir, url)) {
            stale.write(one.keyFile().read());
            try (Store two = Store.open(stale.dir(), url)) {
                Rows.addKey(one, "k");
                new Rotation(one).stage();
                new Rotation(one).rotate();

                Path file = dir.resolve("backup");
                error(ErrorCode.DAMAGED_STORE, () -> Backup.write(two, file, "p".toCharArray()), "needs a master key");
                assertFalse(Files.exists(file));
            }
        }
    }

    @Test
    void rotate_onSeveralNodes_isStagedAndCanBeResumed() throws IOException {
        String url = Backend.POSTGRES.create();
        MasterKeyFile copy = new MasterKeyFile(Files.createDirectory(dir.resolve("two")));
        try (Store one = Store.open(dir, url)) {
            copy.write(one.keyFile().read());
            try (Store two = Store.open(copy.dir(), url)) {
                assertFalse(Files.exists(copy.dir().resolve("lock")), "a node needs no writable folder");
                Rows.addKey(two, "k");
                Rotation rotation = new Rotation(one);
                error(ErrorCode.BAD_INPUT, rotation::rotate, "Stage a new master key");
                rotation.stage();
                ServerSecrets staged = one.keyFile().read();
                copy.write(staged);
                one.database().change(Scope.ALL, sql -> ShareSealer.setCurrent(sql, staged.getMasterKeys(1)));
                Rows.addGeneration(two, "k", 2, true);
                rotation.stage();

                rotation.rotate();

                assertEquals(
                        List.of(staged.getMasterKeys(1)), one.keyFile().read().getMasterKeysList());
                assertEquals(List.of("k share 1", "k share 2"), Rows.shares(two, "k"));
            }
        }
        try (Store restarted = Store.open(dir, url)) {
            assertEquals(List.of("k share 1", "k share 2"), Rows.shares(restarted, "k"));
        }
    }
}
