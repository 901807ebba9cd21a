package dev.halfkey.e2e.cli;

import static dev.halfkey.e2e.Signing.assertSigns;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.KeySpec;
import dev.halfkey.cli.testing.Cli;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.e2e.Rig;
import dev.halfkey.testing.Expect;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One flipped bit in one file of a home. */
class DamagedHomeTest {
    private static final KeySpec SPEC = KeySpec.of(Curve.ED25519);
    private static final char[] PASSPHRASE = Rig.PASSPHRASE.toCharArray();

    @TempDir
    Path folder;

    private Rig rig;
    private SigningClient client;
    private Cli cli;

    @BeforeEach
    void start() {
        rig = new Rig(folder);
        client = rig.client();
        cli = Cli.fresh(folder).inHome(Rig.CLIENT);
        client.createKey("bad", SPEC);
        client.createKey("good", SPEC);
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    @Test
    void list_damagedKey_showsItBesideTheHealthyOnes() throws IOException {
        flipBit("keys/bad.key");

        assertEquals(List.of("good"), names(client));
        Cli.Result table = cli.run("list");
        assertEquals(7, table.status());
        assertTrue(table.errors().contains("bad.key"), table.errors());
        List<String> lines = output(table).lines().toList();
        assertTrue(lines.get(1).matches("bad .* damaged") && lines.get(2).matches("good .* active"), lines::toString);
        Cli.Result json = cli.run("list --json");
        assertEquals(7, json.status());
        assertTrue(output(json).startsWith("[{\"name\":\"bad\",\"state\":\"damaged\"},{\"name\":\"good\""));
    }

    @Test
    void backup_damagedKeyAndCertificate_savesTheRestAndSparesTheEarlierBackup() throws IOException {
        client.backup(folder.resolve("earlier"), PASSPHRASE);
        byte[] earlier = cli.read("earlier");
        flipBit("keys/bad.key");
        Files.write(Files.createDirectory(rig.home().resolve("certificates")).resolve("ca.certificate"), new byte[9]);

        cli.run("backup --out ./later").failed(7, "key 'bad'", "certificate 'ca'", "earlier backups");
        cli.run("backup --out ./earlier").failed(2);

        assertArrayEquals(earlier, cli.read("earlier"));
        SigningClient elsewhere = rig.open(folder.resolve("elsewhere"));
        elsewhere.restore(folder.resolve("later"), PASSPHRASE);
        assertEquals(List.of("good"), names(elsewhere));
        assertSigns(elsewhere.key("good"));
        client.restore(folder.resolve("earlier"), PASSPHRASE);
        assertSigns(client.key("bad"));
    }

    @Test
    void delete_damagedKey_takesItOutOfTheHomeAndSaysWhatRemains() throws IOException {
        client.backup(folder.resolve("earlier"), PASSPHRASE);
        flipBit("keys/bad.key");

        cli.run("delete bad --yes").failed(7, "'bad'", "servers keep their shares");

        assertEquals(2, cli.run("list").ok().lines().count());
        client.restore(folder.resolve("earlier"), PASSPHRASE);
        client.delete("bad");
        assertEquals(1, rig.admin().keys().size());
    }

    @Test
    void damagedServerRecord_stopsOnlyItsOwnKeys() throws IOException {
        try (Rig other = new Rig(folder.resolve("other"))) {
            client.enroll(other.admin().invite(Rig.CLIENT), "other");
            client.createKey("there", SPEC.withParties(List.of("local", "other"), 2));
            flipBit("servers/other.server");
            SigningClient reopened = rig.restartClient();

            assertSigns(reopened.key("good"));
            Expect.error(ErrorCode.DAMAGED_STORE, () -> assertSigns(reopened.key("there")), "other.server");
            assertTrue(cli.run("list").ok().contains("there"));
            Expect.error(
                    ErrorCode.DAMAGED_STORE,
                    () -> reopened.backup(folder.resolve("backup"), PASSPHRASE),
                    "server 'other'");
            reopened.enroll(rig.admin().invite(Rig.CLIENT));
            // The damaged record may have held distrust, which a new name must not shed.
            String token = other.admin().invite(Rig.CLIENT);
            Expect.error(ErrorCode.DAMAGED_STORE, () -> reopened.enroll(token, "renamed"), "other.server");
        }
    }

    @Test
    void enroll_anotherNameWhileTheOnlyKeysAreDamaged_isRefused() throws IOException {
        flipBit("keys/bad.key");
        flipBit("keys/good.key");
        String token = rig.admin().invite("bob");

        Expect.error(ErrorCode.ALREADY_EXISTS, () -> client.enroll(token), "'alice'", "'bob'");
    }

    private void flipBit(String file) throws IOException {
        byte[] bytes = Files.readAllBytes(rig.home().resolve(file));
        bytes[bytes.length / 2] ^= 1;
        Files.write(rig.home().resolve(file), bytes);
    }

    private static List<String> names(SigningClient home) {
        return home.keys().stream().map(SigningKey::name).toList();
    }

    private static String output(Cli.Result result) {
        return new String(result.bytes(), StandardCharsets.UTF_8);
    }
}
