package dev.halfkey.server.internal.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs the manual's script against the transit engine of a real Vault, in dev mode on loopback. */
@Tag("heavy")
class VaultTest extends Shell {
    @Test
    void masterKey_isWrappedByVault_andOpensOnlyWhileVaultAllowsIt() throws Exception {
        assumeTrue(
                Stream.of(System.getenv("PATH").split(File.pathSeparator))
                        .anyMatch(folder -> Files.isExecutable(Path.of(folder, "vault"))),
                "vault is not installed");
        String address = freeAddress();
        String token = UUID.randomUUID().toString();
        environment.put("HOME", Files.createDirectory(dir.resolve("home")).toString());
        environment.put("VAULT_ADDR", "http://" + address);
        environment.put("VAULT_TOKEN", token);
        environment.put("VAULT_DEV_ROOT_TOKEN_ID", token);
        environment.put("VAULT_MAX_RETRIES", "0");
        Process server = vault("server", "-dev", "-dev-no-store-token", "-dev-listen-address=" + address);
        try {
            awaitStart(server);
            run("secrets", "enable", "transit");
            run("write", "-f", "transit/keys/halfkey");
            String program = Programs.script(dir.resolve("vault-key"), scriptInManual());
            String pin = ok("pin");

            ok("protect", "--new-command", program);

            assertTrue(stored().contains("vault:v1:"));
            environment.put("HALFKEY_MASTER_KEY_COMMAND", program);
            ok("rotate");
            run("write", "-f", "transit/keys/halfkey/rotate");
            ok("protect", "--new-command", program);
            assertTrue(stored().contains("vault:v2:"));
            assertEquals(pin, ok("pin"));

            environment.put("VAULT_TOKEN", "expired");
            fails(3, "unwrap' exited with", "clients");
        } finally {
            server.destroyForcibly().waitFor();
        }
    }

    private String stored() throws IOException {
        return Files.readString(serverDir().resolve("master.key"), StandardCharsets.ISO_8859_1);
    }

    private void awaitStart(Process server) throws Exception {
        long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
        while (!log().contains("Root Token")) {
            assertTrue(server.isAlive() && System.nanoTime() < deadline, log());
            Thread.sleep(100);
        }
    }

    private void run(String... args) throws Exception {
        assertEquals(0, vault(args).waitFor(), log());
    }

    private Process vault(String... args) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                        Stream.concat(Stream.of("vault"), Stream.of(args)).toList())
                .redirectErrorStream(true)
                .redirectOutput(
                        ProcessBuilder.Redirect.appendTo(dir.resolve("log").toFile()));
        builder.environment().keySet().removeIf(name -> !name.equals("PATH"));
        builder.environment().putAll(environment);
        return builder.start();
    }

    private String log() throws IOException {
        return Files.readString(dir.resolve("log"), StandardCharsets.ISO_8859_1);
    }

    private static String freeAddress() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            return "127.0.0.1:" + socket.getLocalPort();
        }
    }

    private static String scriptInManual() throws IOException {
        String manual = Files.readString(Path.of(System.getProperty("halfkey.root"), "docs", "master-key.md"));
        Matcher script = Pattern.compile("(?s)```sh\n(#!.*?)```").matcher(manual);
        assertTrue(script.find());
        return script.group(1);
    }
}
