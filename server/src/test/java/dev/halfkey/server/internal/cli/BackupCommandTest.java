package dev.halfkey.server.internal.cli;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.server.internal.store.MasterKeyFile;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.testing.Releases;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Which files a backup or a rotation replaces, and where the passphrase comes from. */
class BackupCommandTest extends Shell {
    private static final String VARIABLE = "HALFKEY_SERVER_PASSPHRASE";
    private static final String RELEASED_PASSPHRASE = "correct horse battery staple";

    @Test
    void backup_replacesItsOwn_butNotAnotherServers_underAnyPassphrase() throws IOException {
        ok("pin");
        ok("pin", "--dir", file("other"));
        ok("backup", "--out", file("backup"));
        byte[] good = Files.readAllBytes(dir.resolve("backup"));

        fails(2, "backup of another server", "backup", "--out", file("backup"), "--dir", file("other"));
        environment.put(VARIABLE, "a new passphrase");
        fails(2, "may be another server's", "backup", "--out", file("backup"), "--dir", file("other"));
        assertArrayEquals(good, Files.readAllBytes(dir.resolve("backup")));

        ok("backup", "--out", file("backup"));
        ok("restore", file("backup"), "--dir", file("moved"));
    }

    @Test
    void backup_overOneOfTheFirstRelease_replacesOnlyItsOwn() throws IOException {
        Path stored = copyReleasedServer();
        ok("keys");
        Files.copy(stored.resolve("s0.backup"), dir.resolve("own"));
        Files.copy(stored.resolve("s1.backup"), dir.resolve("foreign"));

        fails(2, "may be another server's", "backup", "--out", file("foreign"));
        environment.put(VARIABLE, RELEASED_PASSPHRASE);
        fails(2, "backup of another server", "backup", "--out", file("foreign"));
        ok("backup", "--out", file("own"));

        assertEquals(-1, Files.mismatch(stored.resolve("s1.backup"), dir.resolve("foreign")));
        assertTrue(Files.mismatch(stored.resolve("s0.backup"), dir.resolve("own")) >= 0);
    }

    @Test
    void passphrase_comesFromTheServersVariable_orFromTheClientsWithAWarning() {
        ok("pin");
        environment.put(VARIABLE, "the server's own");
        ok("backup", "--out", file("own"));
        assertFalse(err.contains("Warning"), err);

        environment.remove(VARIABLE);
        assertEquals(7, execute("restore", file("own")));
        ok("backup", "--out", file("shared"));
        assertTrue(err.startsWith("Warning") && err.contains(VARIABLE), err);
    }

    @Test
    void recover_readsUtf16PassphraseFiles() throws IOException {
        Path stored = Releases.all().get(0).resolve("stored");
        String text = "\ufeff" + RELEASED_PASSPHRASE + "\r\n";

        ok(
                "recover",
                "dkls-P-256",
                "--client-backup=" + stored.resolve("home.backup"),
                "--client-passphrase-file=" + Files.writeString(dir.resolve("le"), text, StandardCharsets.UTF_16LE),
                "--server-backup=" + stored.resolve("s0.backup"),
                "--passphrase-file=" + Files.writeString(dir.resolve("be"), text, StandardCharsets.UTF_16BE),
                "--out=" + file("key"));

        assertTrue(Files.readString(dir.resolve("key")).startsWith("-----BEGIN ENCRYPTED PRIVATE KEY-----"));
    }

    @Test
    void recover_fromABackupOfADamagedShare_saysSo() throws IOException {
        Path stored = copyReleasedServer();
        Backend.execute(serverDir(), null, "UPDATE generations SET share = zeroblob(40), master_key_id = x''");
        ok("clients");
        fails(7, "alice/dkls-P-256", "backup", "--out", file("backup"));
        environment.put("HALFKEY_PASSPHRASE", RELEASED_PASSPHRASE);

        fails(
                7,
                "was damaged when its backup was taken",
                "recover",
                "dkls-P-256",
                "--client-backup=" + stored.resolve("home.backup"),
                "--server-backup=" + file("backup"),
                "--out=" + file("key"));
    }

    @Test
    void rotateAndBackup_writeThroughSymbolicLinks() throws IOException {
        ok("pin");
        MasterKeyFile real = new MasterKeyFile(Files.createDirectory(dir.resolve("secrets")));
        Path link = new MasterKeyFile(serverDir()).path();
        Files.createSymbolicLink(link, Files.move(link, real.path()));
        Files.createSymbolicLink(dir.resolve("latest"), real.dir().resolve("backup"));
        var old = real.read().getMasterKeys(0);

        ok("rotate");
        ok("backup", "--out", file("latest"));

        assertTrue(Files.isSymbolicLink(link));
        assertFalse(real.read().getMasterKeysList().contains(old));
        assertTrue(Files.size(real.dir().resolve("backup")) > 0);
    }

    @Test
    void temporaryFiles_ofAKilledBackupOrRotation_areClearedLater() throws IOException {
        ok("pin");
        Path ofBackup = abandoned(dir.resolve(".halfkey123.tmp"));
        Path ofRotation = abandoned(serverDir().resolve(".halfkey456.tmp"));

        ok("backup", "--out", file("backup"));

        assertFalse(Files.exists(ofBackup));
        assertFalse(Files.exists(ofRotation));
    }

    @ParameterizedTest
    @EnumSource
    void restore_leavesARemovedPeerOut_whateverTheAuditLogSays(Backend backend) {
        String url = backend.create();
        environment.put("HALFKEY_DB", url);
        ok("peer", "berlin", "11".repeat(32));
        ok("backup", "--out", file("earlier"));
        ok("peer", "berlin", "--remove");
        Backend.execute(serverDir(), url, "DELETE FROM audit");
        ok("backup", "--out", file("later"));

        ok("restore", file("earlier"));
        assertTrue(err.contains("Peer berlin stays removed."), err);
        assertEquals("", ok("peers", "--json"));

        environment.put("HALFKEY_DB", backend.create());
        environment.put("HALFKEY_DIR", file("moved"));
        ok("restore", file("later"));
        ok("restore", file("earlier"));
        assertEquals("", ok("peers", "--json"));
    }

    @Test
    void restore_leavesOutAPeerThatTheFirstReleaseRemoved() throws IOException {
        Path stored = copyReleasedServer();
        Backend.execute(
                serverDir(),
                null,
                "INSERT INTO audit SELECT NULL, 9000000000000, '', '', x'', 'peer', 'done', x'', '',"
                        + " name || ' removed', 0 FROM peers",
                "DELETE FROM peers");
        environment.put(VARIABLE, RELEASED_PASSPHRASE);

        ok("restore", stored.resolve("s0.backup").toString());

        assertTrue(err.contains("stays removed"), err);
        assertEquals("", ok("peers", "--json"));
    }

    private Path copyReleasedServer() throws IOException {
        Path stored = Releases.all().get(0).resolve("stored");
        Files.createDirectory(serverDir());
        for (Path file : Releases.children(stored.resolve("s0"))) {
            Files.copy(file, serverDir().resolve(file.getFileName()));
        }
        return stored;
    }

    private static Path abandoned(Path file) throws IOException {
        return Files.setLastModifiedTime(Files.writeString(file, "half written"), FileTime.fromMillis(0));
    }
}
