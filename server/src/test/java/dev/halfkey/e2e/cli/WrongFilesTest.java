package dev.halfkey.e2e.cli;

import static dev.halfkey.testing.Expect.error;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.ErrorCode;
import dev.halfkey.cli.testing.Cli;
import dev.halfkey.e2e.Rig;
import dev.halfkey.server.ServerAdmin;
import dev.halfkey.server.internal.cli.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Slips of a user who runs both sides on one machine. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class WrongFilesTest {
    private static final char[] PASSPHRASE = Rig.PASSPHRASE.toCharArray();

    private Path folder;
    private Rig rig;
    private Cli cli;

    @BeforeAll
    void start(@TempDir Path temporary) {
        folder = temporary;
        rig = new Rig(folder);
        cli = Cli.fresh(folder);
        cli.run("enroll " + rig.admin().invite("alice")).ok();
        cli.run("keygen release").ok();
        cli.run("backup --out ./home.backup").ok();
        rig.admin().backup(folder.resolve("server.backup"), PASSPHRASE);
    }

    @AfterAll
    void stop() {
        rig.close();
    }

    @Test
    void output_replacesNoSecret() throws IOException {
        cli.run("recovery-key --out ./alice.recovery").ok();
        cli.write("whole.pem", "-----BEGIN ENCRYPTED PRIVATE KEY-----\n");

        for (String name :
                List.of("home.backup", "server.backup", "server/master.key", "alice.recovery", "whole.pem")) {
            byte[] before = Files.readAllBytes(folder.resolve(name));
            cli.run("pubkey release --out ./" + name).failed(2, "would be lost");
            assertArrayEquals(before, Files.readAllBytes(folder.resolve(name)));
        }
        cli.run("pubkey release --out ./public.pem").ok();
        cli.run("pubkey release --out ./public.pem").ok();
    }

    @Test
    void backupOfTheOtherSide_isNamedAsThat() {
        cli.run("restore ./server.backup").failed(7, "is a server backup");
        error(
                ErrorCode.DAMAGED_STORE,
                () -> ServerAdmin.restore(folder.resolve("new"), null, folder.resolve("home.backup"), PASSPHRASE),
                "is a client backup");
    }

    @Test
    void oneFolderForBothSides_getsAWarning() {
        Cli mixed = cli.inHome("mixed");
        mixed.run("enroll " + rig.admin().invite("bob")).ok();
        StringWriter output = new StringWriter();
        PrintWriter writer = new PrintWriter(output, true);

        assertEquals(0, Main.execute(new String[] {"pin", "--dir", mixed.home().toString()}, Map.of(), writer, writer));
        Cli.Result again = mixed.run("enroll " + rig.admin().invite("bob"));

        assertTrue(output.toString().contains("also a client's home"), output::toString);
        assertTrue(again.errors().contains("also a server's folder"), again::errors);
    }
}
