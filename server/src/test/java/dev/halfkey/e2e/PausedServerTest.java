package dev.halfkey.e2e;

import static dev.halfkey.e2e.Signing.MESSAGE;
import static dev.halfkey.e2e.Signing.P256;
import static dev.halfkey.e2e.Signing.assertSigns;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.halfkey.SignatureValue;
import dev.halfkey.client.SigningKey;
import dev.halfkey.server.ServerAdmin;
import dev.halfkey.testing.Independent;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server process that stands still, as in a long garbage collection, is as silent as a forgotten connection. */
@Tag("heavy")
class PausedServerTest {
    @Test
    void sign_serverPausedForSeconds_keepsItsRequestAndCountsOnce(@TempDir Path folder) throws Exception {
        try (Rig rig = new Rig(folder);
                Processes processes = new Processes()) {
            SigningKey key = rig.client().createKey("k", P256);
            String address = rig.server().address();
            rig.stopServer();
            Process server = Processes.ready(processes.launchServer(rig.serverDir(), address))
                    .process();
            assertSigns(key);
            assumeTrue(Processes.succeeds(List.of("sh", "-c", "kill -STOP " + server.pid())));

            CompletableFuture<SignatureValue> pending = key.signAsync(MESSAGE);
            assertThrows(TimeoutException.class, () -> pending.get(6, TimeUnit.SECONDS));
            assertTrue(Processes.succeeds(List.of("sh", "-c", "kill -CONT " + server.pid())));

            Independent.assertSigned(key.curve(), key.publicKey(), MESSAGE, pending.join());
            assertEquals(1, pending.join().traffic().roundTrips());
            try (ServerAdmin admin = ServerAdmin.open(rig.serverDir())) {
                assertEquals(2, admin.key(Rig.CLIENT, "k").signatures());
            }
        }
    }
}
