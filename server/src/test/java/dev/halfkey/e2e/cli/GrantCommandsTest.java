package dev.halfkey.e2e.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.KeySpec;
import dev.halfkey.cli.testing.Cli;
import dev.halfkey.client.SigningKey;
import dev.halfkey.e2e.Rig;
import dev.halfkey.e2e.Signing;
import dev.halfkey.server.internal.cli.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GrantCommandsTest {
    @TempDir
    Path folder;

    private Rig rig;
    private Cli alice;
    private Cli ci;

    @AfterEach
    void stop() {
        rig.close();
    }

    @Test
    void grantAcceptShowAndUngrant_withAnIdentitySavedByPowerShell() throws IOException {
        start(new Rig(folder));
        rig.client().createKey("release", KeySpec.of(Curve.P256));
        Files.writeString(
                folder.resolve("ci.id"), "\ufeff" + ci.run("identity").ok() + "\r\n", StandardCharsets.UTF_16LE);
        alice.write("notes", "hello");

        alice.run("grant release ./notes").failed(2, "notes", "does not start with hkid1_");
        Cli.Result granted = alice.run("grant release ./ci.id");
        assertEquals(rig.client().key("release").fingerprint(), granted.ok());
        assertTrue(granted.errors().contains("halfkey accept alice/release"), granted.errors());
        assertTrue(alice.run("show release").ok().contains("alice (owner), ci (waiting)"));
        ci.run("accept alice/release --name ours --fingerprint " + granted.ok()).ok();
        ci.run("sign ours ./notes").ok();
        assertTrue(ci.run("show ours --json")
                .ok()
                .replace(" ", "")
                .contains("{\"name\":\"ci\",\"owner\":false,\"state\":\"active\"}"));
        assertTrue(server("keys").contains("users: ci"));
        assertTrue(server("delay-delete", "alice/release", "--for", "7d").contains("has a waiting period"));
        alice.run("delete release --yes").failed(4, "waiting period", "Nothing was erased");
        assertTrue(server("keys").contains("deletion allowed from"));
        assertTrue(server("owner", "alice/release", "ci").contains("ci/release"));

        ci.run("ungrant ours alice").ok();
        alice.run("sign release ./notes").failed(4, "taken this grant away");
        rig.stopServer();
        assertTrue(ci.run("show ours").ok().contains("unknown"));
        ci.run("show ours --users").failed(3);
    }

    @Test
    @Tag("heavy")
    void lindellKeyOfTheFirstRelease_isGrantedWithAWarning() throws IOException {
        start(Rig.released(folder));
        alice.write("ci.id", ci.run("identity").ok());

        Cli.Result granted = alice.run("grant lindell-P-256 ./ci.id");
        ci.run("accept alice/lindell-P-256 --fingerprint " + granted.ok()).ok();

        assertTrue(granted.errors().contains("ci can lock this key"), granted.errors());
        SigningKey key = rig.open(ci.home()).key("lindell-P-256");
        assertEquals(rig.client().key("lindell-P-256").publicKey(), key.publicKey());
        Signing.assertSigns(key);
        Signing.assertSigns(rig.client().key("lindell-P-256"));
    }

    private void start(Rig started) {
        rig = started;
        rig.enrol("ci");
        Cli cli = Cli.fresh(folder);
        alice = cli.inHome(Rig.CLIENT);
        ci = cli.inHome("ci");
    }

    private String server(String... arguments) {
        StringWriter output = new StringWriter();
        PrintWriter writer = new PrintWriter(output, true);
        String[] line = Stream.concat(
                        Stream.of(arguments), Stream.of("--dir", rig.serverDir().toString()))
                .toArray(String[]::new);
        assertEquals(0, Main.execute(line, Map.of(), writer, writer), output::toString);
        return output.toString();
    }
}
