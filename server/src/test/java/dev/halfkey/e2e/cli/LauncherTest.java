package dev.halfkey.e2e.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.halfkey.cli.testing.Cli;
import dev.halfkey.e2e.Signing;
import dev.halfkey.testing.Independent;
import dev.halfkey.testing.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Runs {@code bin/halfkey} from an unpacked archive, in a folder with a space and through a link. */
class LauncherTest extends WithServer {
    @BeforeAll
    void unpack() throws Exception {
        Path root = Path.of(System.getProperty("halfkey.root"));
        Path jar = root.resolve("client/target/halfkey-cli.jar");
        assumeTrue(Files.exists(jar), "the client is not packaged");
        Path lib = Files.createDirectories(folder.resolve("my tools/lib"));
        Files.copy(jar, lib.resolve("halfkey-cli.jar"));
        Signing.copy(root.resolve("bin"), lib.resolveSibling("bin"));
        Files.createSymbolicLink(folder.resolve("halfkey"), Path.of("my tools/bin/halfkey"));
        cli.write("my message", TEXT);
    }

    @Test
    void sign_firstAndLaterRuns_printOnlyTheSignature() throws Exception {
        Path cache = folder.resolve("my cache");
        Cli cached = cli.with("HALFKEY_CACHE", cache.toString());

        assertSigns(cached);
        List<Path> archives = list(cache);
        assertSigns(cached.with("HALFKEY_JAVA_OPTS", "-Xlog:class+load:file=loaded"));

        assertEquals(1, archives.size());
        assertEquals(archives, list(cache));
        assertTrue(Files.readString(folder.resolve("loaded")).contains("ssl.Finished source: shared objects file"));
    }

    @Test
    void sign_cacheThatOthersCanWrite_isNotUsed() throws Exception {
        Path cache = Files.createDirectory(folder.resolve("open"));
        Files.setPosixFilePermissions(cache, PosixFilePermissions.fromString("rwxrwxrwx"));

        assertSigns(cli.with("HALFKEY_CACHE", cache.toString()));

        assertEquals(List.of(), list(cache));
    }

    @Test
    void failure_keepsItsStatus() throws Exception {
        Cli cached = cli.with("HALFKEY_CACHE", folder.resolve("unused").toString());

        assertEquals(
                7,
                launch(cached.with("HALFKEY_PASSPHRASE", "wrong"), "sign", "release", "message")
                        .status());
        launch(cached.with("JAVA_HOME", folder.toString()), "list").failedWith("JAVA_HOME");
    }

    private void assertSigns(Cli settings) throws Exception {
        String output = launch(
                        settings.with("JAVA_HOME", System.getProperty("java.home")), "sign", "release", "my message")
                .succeeded();
        byte[] signature = Base64.getDecoder().decode(output.strip());
        assertTrue(Independent.jdkVerifies("SHA256withECDSA", cli.publicKey("release", true), MESSAGE, signature));
    }

    private Programs.Result launch(Cli settings, String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of("sh", "halfkey"));
        command.addAll(List.of(arguments));
        return Programs.run(folder, settings.environment(), command);
    }

    private static List<Path> list(Path cache) throws Exception {
        try (Stream<Path> files = Files.list(cache)) {
            return files.toList();
        }
    }
}
