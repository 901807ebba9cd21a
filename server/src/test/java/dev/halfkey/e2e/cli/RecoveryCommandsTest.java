package dev.halfkey.e2e.cli;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.KeySpec;
import dev.halfkey.cli.testing.Cli;
import dev.halfkey.e2e.Rig;
import dev.halfkey.server.internal.cli.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecoveryCommandsTest {
    @TempDir
    Path folder;

    private Rig rig;
    private Cli alice;
    private Cli next;

    @BeforeEach
    void start() {
        rig = new Rig(folder);
        rig.client().createKey("release", KeySpec.of(Curve.P256));
        alice = Cli.fresh(folder).inHome(Rig.CLIENT);
        next = alice.inHome("next");
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    @Test
    void recoveryKey_saysWhatItCovers_andRecoverReadsAFileSavedByPowerShell() throws IOException {
        rig.client().createKey("frozen", KeySpec.of(Curve.P256));
        rig.admin().disable(Rig.CLIENT, "frozen");
        next.run("recovery-key --out ./file").failed(2, "no home");
        alice.run("recovery-key --out ./alice/file").failed(2, "inside the home");
        alice.run("recovery-key --out ./missing/file").failed(2, "Cannot write");
        alice.run("recovery-key --out ./file --plan ./file").failed(2, "of its own");
        assertFalse(Files.exists(folder.resolve("file")));

        Cli.Result made = alice.run("recovery-key --out ./file");
        assertEquals(4, made.status(), made.errors());
        assertEquals("release: covered\nfrozen: not covered\n", new String(made.bytes(), StandardCharsets.UTF_8));
        assertEquals("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve("file"))));
        byte[] file = alice.read("file");
        alice.run("recovery-key --out ./file").failed(2, "exists");
        alice.run("recovery-key --plan ./file").failed(2, "would be lost");
        assertArrayEquals(file, alice.read("file"));
        rig.admin().enable(Rig.CLIENT, "frozen");
        assertEquals(
                "frozen: covered\nrelease: covered", alice.run("recovery-key").ok());

        String text = new String(file, StandardCharsets.US_ASCII);
        Files.writeString(folder.resolve("copy"), "\ufeff" + text.replace("\n", "\r\n"), StandardCharsets.UTF_16LE);
        rig.open(next.home()).enroll(rig.admin().invite(Rig.CLIENT));
        next.run("recover release --recovery-key -", "hello").failed(2, "does not start with hkrk1_");
        next.run("recover release --recovery-key ./copy").ok();
        assertTrue(next.run("show release")
                .ok()
                .contains(rig.client().recovery().keyId().orElseThrow()));
    }

    @Test
    @Tag("heavy")
    void replacingIt_needsTheOperator_andEscrowLetsTheUserLeave() throws IOException {
        alice.run("recovery-key --out ./old").ok();
        alice.run("recovery-key --out ./new").failed(2, "plan");
        alice.run("recovery-key --out ./new --plan ./plan").ok();
        String id = rig.client().recovery().keyId().orElseThrow();
        assertEquals(4, alice.run("recovery-key").status());

        assertTrue(server(0, "approve-plan ./plan --yes --dir ./server").contains(id));
        assertEquals("release: covered", alice.run("recovery-key").ok());
        alice.run("recover release --recovery-key ./old").failed(4, "another recovery key");

        String rebuild = "recover release --recovery-key ./new --out ./key.pem --client-backup ";
        alice.run("backup --out ./without").ok();
        assertTrue(server(2, rebuild + "./without").contains("escrow"));
        server(0, "escrow alice/release --to " + id + " --dir ./server");
        alice.run("refresh release").ok();
        assertTrue(alice.run("show release").ok().contains("without its servers"));
        alice.run("backup --out ./with").ok();
        rig.stopServer();

        assertTrue(server(2, rebuild.replace("./new", "./old") + "./with").contains(id));
        assertTrue(server(0, rebuild + "./with")
                .contains(alice.run("pubkey release --format hex").ok()));
    }

    private String server(int status, String line) {
        StringWriter output = new StringWriter();
        PrintWriter writer = new PrintWriter(output, true);
        Map<String, String> variables = Map.of("HALFKEY_PASSPHRASE", Rig.PASSPHRASE);
        assertEquals(status, Main.execute(alice.arguments(line), variables, writer, writer), output::toString);
        return output.toString();
    }
}
