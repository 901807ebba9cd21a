package dev.halfkey.e2e;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PingFirstReleaseTest {
    @Test
    void ping_ofAServerWithoutTheFeature_changesNothingAndStillFindsARevocation(@TempDir Path folder)
            throws IOException {
        try (Cluster cluster = new Cluster(folder, 1)) {
            cluster.wire(0).listsFeatures = false;
            int entries = cluster.rig(0).admin().audit().size();

            cluster.client().ping("s0");

            assertEquals(entries, cluster.rig(0).admin().audit().size());
            cluster.rig(0).admin().revoke(Rig.CLIENT);
            SigningException failure =
                    assertThrows(SigningException.class, () -> cluster.client().ping("s0"));
            assertEquals(ErrorCode.REFUSED, failure.code());
        }
    }
}
