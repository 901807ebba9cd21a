package dev.halfkey.e2e;

import static dev.halfkey.e2e.Signing.P256;
import static dev.halfkey.e2e.Signing.assertSigns;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.halfkey.SigningException;
import dev.halfkey.client.ClientOptions;
import dev.halfkey.client.SigningClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The JDK's own resolver, in a child process that takes its names from a hosts file. */
@Tag("heavy")
class HostNamesTest {
    @TempDir
    Path folder;

    private Rig rig;

    /** Signs with the key {@code k} of a home within a timeout, and prints the outcome. */
    public static void main(String[] arguments) {
        ClientOptions options = ClientOptions.defaults().withTimeout(Duration.parse(arguments[1]));
        try (SigningClient client = SigningClient.open(Path.of(arguments[0]), Rig.PASSPHRASE.toCharArray(), options)) {
            assertSigns(client.key("k"));
            System.out.println("signed");
        } catch (SigningException e) {
            System.out.println(e.code() + " " + e.getMessage());
        }
    }

    @BeforeEach
    void start() {
        rig = new Rig(folder);
        rig.client().createKey("k", P256);
        Interceptor.redirect(rig.home(), "default", rig.server().address().replace("127.0.0.1", "signer.test"));
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    @Test
    void sign_firstOfTwoAddressesRefuses_usesTheSecond() throws Exception {
        Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.2 signer.test\n127.0.0.1 signer.test\n");

        assertEquals("signed", signInAChild(hosts, Duration.ofSeconds(30)));
    }

    @Test
    void sign_resolverStalls_failsAtTheDeadline() throws Exception {
        // Opening a named pipe that nobody writes to never returns.
        Path hosts = folder.resolve("hosts");
        assumeTrue(Processes.succeeds(List.of("mkfifo", hosts.toString())));

        String outcome = signInAChild(hosts, Duration.ofSeconds(2));

        assertTrue(outcome.startsWith("UNAVAILABLE") && outcome.contains("signer.test"), outcome);
    }

    private String signInAChild(Path hosts, Duration timeout) throws Exception {
        Path output = folder.resolve("output");
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Djdk.net.hosts.file=" + hosts,
                        "-cp",
                        System.getProperty("java.class.path"),
                        HostNamesTest.class.getName(),
                        rig.home().toString(),
                        timeout.toString())
                .redirectOutput(output.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try {
            assertTrue(child.waitFor(timeout.toSeconds() + 25, TimeUnit.SECONDS), "The child outlived its deadline");
            return Files.readString(output).strip();
        } finally {
            child.destroyForcibly();
        }
    }
}
