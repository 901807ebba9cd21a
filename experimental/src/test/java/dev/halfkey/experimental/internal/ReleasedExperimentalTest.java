package dev.halfkey.experimental.internal;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.halfkey.client.SigningClient;
import dev.halfkey.e2e.Rig;
import dev.halfkey.e2e.Signing;
import dev.halfkey.release.SeededRuns;
import dev.halfkey.server.ServerAdmin;
import dev.halfkey.server.SigningServer;
import dev.halfkey.testing.Releases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What every release stored and sent under an experimental scheme still works. */
@Tag("heavy")
class ReleasedExperimentalTest {
    static final String RUNS = "experimental/runs";
    static final String STORED = "experimental/stored";

    private static final char[] PASSPHRASE = Rig.PASSPHRASE.toCharArray();

    @TempDir
    Path folder;

    static List<Path> runs() throws IOException {
        return SeededRuns.files(RUNS);
    }

    static List<Path> stored() throws IOException {
        return Releases.having(STORED).stream()
                .map(release -> release.resolve(STORED))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("runs")
    void everyMessage_isWhatTheReleaseSent(Path file) throws Exception {
        SeededRuns.assertRepeated(file);
    }

    @ParameterizedTest
    @MethodSource("stored")
    void homeAndServerFolders_openWhole(Path stored) throws IOException {
        assertWhole(stored, Signing.copy(stored, folder.resolve("copy")));
    }

    @ParameterizedTest
    @MethodSource("stored")
    void backups_restoreWhole(Path stored) throws IOException {
        for (String server : List.of("s0", "s1")) {
            ServerAdmin.restore(folder.resolve(server), null, stored.resolve(server + ".backup"), PASSPHRASE);
        }
        try (SigningClient client = SigningClient.open(folder.resolve("home"), PASSPHRASE)) {
            client.restore(stored.resolve("home.backup"), PASSPHRASE);
        }

        assertWhole(stored, folder);
    }

    private static void assertWhole(Path stored, Path root) throws IOException {
        try (SigningServer first = start(root.resolve("s0"));
                SigningServer second = start(root.resolve("s1"));
                SigningClient client = SigningClient.open(root.resolve("home"), PASSPHRASE)) {
            client.changeAddress("s0", first.address());
            client.changeAddress("s1", second.address());
            client.refresh("arctic");
            client.refresh("bls");

            Signing.assertSigns(client.key("castagnos"));
            Signing.assertSigns(client.key("arctic"));
            assertArrayEquals(
                    Files.readAllBytes(stored.resolve("vrf")),
                    client.key("bls").signInMode("vrf", new byte[1]).raw());
        }
    }

    private static SigningServer start(Path dir) {
        return SigningServer.builder(dir)
                .listen("127.0.0.1:0")
                .allowExperimental()
                .start();
    }
}
