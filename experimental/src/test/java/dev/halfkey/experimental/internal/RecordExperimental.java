package dev.halfkey.experimental.internal;

import dev.halfkey.Curve;
import dev.halfkey.KeySpec;
import dev.halfkey.Scheme;
import dev.halfkey.client.SigningClient;
import dev.halfkey.e2e.Rig;
import dev.halfkey.e2e.Signing;
import dev.halfkey.experimental.testing.Deployment;
import dev.halfkey.release.SeededRuns;
import dev.halfkey.testing.Releases;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes what {@link ReleasedExperimentalTest} reads. {@code bin/record-release} runs it. */
class RecordExperimental {
    @Test
    void record(@TempDir Path folder) throws Exception {
        SeededRuns.record(ReleasedExperimentalTest.RUNS);
        try (Deployment deployment = new Deployment(folder, 2)) {
            SigningClient client = deployment.client();
            create(client, "castagnos", Curve.P256, "local", "s0");
            create(client, "arctic", Curve.ED25519, "local", "s0", "s1");
            create(client, "bls", Curve.forName("BLS12-381"), "local", "s0");
            Files.write(
                    folder.resolve("vrf"),
                    client.key("bls").signInMode("vrf", new byte[1]).raw());
            client.backup(folder.resolve("home.backup"), Rig.PASSPHRASE.toCharArray());
            for (int i = 0; i < 2; i++) {
                deployment.server(i).admin().backup(folder.resolve("s" + i + ".backup"), Rig.PASSPHRASE.toCharArray());
            }
            client.changePassphrase(Rig.PASSPHRASE.toCharArray());
        }
        Signing.copy(folder, Releases.recording().resolve(ReleasedExperimentalTest.STORED));
    }

    private static void create(SigningClient client, String scheme, Curve curve, String... parties) {
        client.createKey(
                scheme, KeySpec.of(Scheme.forName(scheme), curve).withParties(List.of(parties), parties.length));
    }
}
