package dev.halfkey.e2e;

import static dev.halfkey.e2e.Signing.assertSigns;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.KeySpec;
import dev.halfkey.client.SigningClient;
import dev.halfkey.testing.Expect;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DamagedServerRecordTest {
    private static final char[] PASSPHRASE = Rig.PASSPHRASE.toCharArray();

    @Test
    void restore_repairsItOnlyFromABackupOfTheSameClient(@TempDir Path folder) throws IOException {
        try (Rig rig = new Rig(folder)) {
            rig.client().createKey("hers", KeySpec.of(Curve.ED25519));
            rig.client().backup(folder.resolve("alice.backup"), PASSPHRASE);
            SigningClient bob = rig.enrol("bob");
            bob.createKey("his", KeySpec.of(Curve.ED25519));
            bob.backup(folder.resolve("bob.backup"), PASSPHRASE);
            Files.writeString(folder.resolve("bob/servers/default.server"), "cut");
            Map<Path, String> before = Signing.snapshot(folder.resolve("bob"));

            Expect.error(
                    ErrorCode.ALREADY_EXISTS,
                    () -> bob.restore(folder.resolve("alice.backup"), PASSPHRASE),
                    "another client",
                    "empty home");
            assertEquals(before, Signing.snapshot(folder.resolve("bob")));

            bob.restore(folder.resolve("bob.backup"), PASSPHRASE);
            assertSigns(bob.key("his"));
        }
    }
}
