package dev.halfkey.integration;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.KeySpec;
import dev.halfkey.SigningException;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.server.ServerAdmin;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** Upgrades the database under a real server of release 1.0.0, which has a share in memory and a ticket out. */
@Tag("heavy")
class LeftRunningTest {
    private static final char[] PASSPHRASE = "a long passphrase".toCharArray();
    private static final byte[] MESSAGE = {1, 2, 3};

    @TempDir
    Path dir;

    private Build first;

    @BeforeEach
    void findRelease() {
        String root = System.getProperty("halfkey.first", "");
        assumeFalse(root.isEmpty(), "pass -Dhalfkey.first=FOLDER, a packaged checkout of release 1.0.0");
        first = new Build(Path.of(root));
    }

    @Test
    void oldServer_onUpgradedSqlite_doesNothing() throws Exception {
        upgradeUnderIt(null);
    }

    @Test
    void oldServer_onUpgradedPostgres_doesNothing() throws Exception {
        try (EmbeddedPostgres postgres = EmbeddedPostgres.builder()
                .setPGStartupWait(Duration.ofMinutes(1))
                .start()) {
            upgradeUnderIt("jdbc:postgresql://127.0.0.1:" + postgres.getPort() + "/postgres?user=postgres");
        }
    }

    private void upgradeUnderIt(String url) throws Exception {
        Folder folder = new Folder(dir);
        String db = url == null ? "" : " --db " + url;
        try (Folder.Running old = folder.start(first.server("run --listen 127.0.0.1:0" + db));
                SigningClient client = SigningClient.open(dir.resolve("home"), PASSPHRASE);
                SigningClient late = SigningClient.open(dir.resolve("late"), PASSPHRASE)) {
            old.awaitAddress();
            client.enroll(folder.run(first.server("invite app" + db)).strip());
            SigningKey key = client.createKey("k", KeySpec.of(Curve.P256));
            key.sign(MESSAGE);
            key.sign(MESSAGE);

            try (ServerAdmin admin = ServerAdmin.open(dir.resolve("server"), url)) {
                String token = admin.invite("late");
                int rows = admin.audit().size();

                for (Executable use : List.<Executable>of(
                        () -> key.sign(MESSAGE),
                        () -> late.enroll(token),
                        () -> client.createKey("new", KeySpec.of(Curve.P256)),
                        () -> client.refresh("k"),
                        () -> client.delete("k"))) {
                    assertEquals(
                            ErrorCode.UNAVAILABLE,
                            assertThrows(SigningException.class, use).code());
                }

                assertEquals(rows, admin.audit().size());
                assertEquals(1, admin.clients().size());
                assertEquals("[app/k]", admin.keys().toString());
                assertEquals(2, admin.key("app", "k").signatures());
                assertRefusedAsNewer(folder, "unlock app/k" + db);
                if (url == null) {
                    restoreWithOldRelease(folder, admin);
                }
            }
        }
    }

    /** The old release reads today's backup of ordinary keys, and refuses the form for other keys. */
    private void restoreWithOldRelease(Folder folder, ServerAdmin admin) throws Exception {
        admin.backup(dir.resolve("plain"), PASSPHRASE);
        folder.run(first.server("restore plain --dir back"));
        assertTrue(folder.run(first.server("keys --dir back")).contains("app/k"));

        try (Connection sqlite = DriverManager.getConnection("jdbc:sqlite:" + dir.resolve("server/halfkey.db"))) {
            sqlite.createStatement().execute("UPDATE keys SET owner = 'late'");
        }
        admin.acceptChanges();
        admin.backup(dir.resolve("newer"), PASSPHRASE);
        assertRefusedAsNewer(folder, "restore newer --dir refused");
        assertFalse(Files.exists(dir.resolve("refused")));
    }

    private void assertRefusedAsNewer(Folder folder, String line) throws Exception {
        Folder.Result result = folder.start(first.server(line)).await();
        assertEquals(7, result.status(), result::err);
        assertTrue(result.err().contains("newer Halfkey"), result::err);
    }
}
