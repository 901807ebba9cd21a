package dev.halfkey.e2e;

import static dev.halfkey.e2e.Signing.P256;
import static dev.halfkey.e2e.Signing.assertSigns;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InterruptedEnrolmentTest {
    @Test
    void enroll_interruptedAfterTheServerAccepted_storesTheNewIdentityAndKeepsTheFlag(@TempDir Path folder) {
        try (Rig rig = new Rig(folder)) {
            SigningKey key = rig.client().createKey("k", P256);
            Thread caller = Thread.currentThread();
            SigningClient client = rig.open(rig.home(), WatchedSocket.options(stream -> {}, caller::interrupt));
            String token = rig.admin().invite(Rig.CLIENT);

            boolean interrupted;
            try {
                client.enroll(token);
            } finally {
                interrupted = Thread.interrupted();
            }

            assertTrue(interrupted);
            assertSigns(key);
        }
    }
}
