package dev.halfkey.e2e.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.cli.Main;
import dev.halfkey.cli.testing.Cli;
import dev.halfkey.e2e.Rig;
import dev.halfkey.e2e.Signing;
import dev.halfkey.server.SigningServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each gets one line, its exit status, and no change to the home. */
class BadInputTest extends WithServer {
    private static final String DIGEST = "00f163ee51bcaeff9cdff5e0e3c1a646abd19885fffbab0b3b4236e0cf95c9f5";

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "keygen k --curve P-255 | Unknown curve 'P-255'",
                "keygen k --scheme rsa | Unknown scheme",
                "keygen k --scheme dkls --curve Ed25519 | does not sign on Ed25519",
                "keygen k --scheme damgard | 3",
                "keygen k --curve Ed25519 --parties local,a,b | --signers",
                "keygen k --curve Ed25519 --parties local,a,a --signers 2 | twice",
                "keygen ../k | not a valid key name",
                "keygen | Missing required parameter",
                "keygen k --timeout 0 | timeout",
                "sign release | FILE",
                "sign release ./message --digest " + DIGEST + " | either",
                "sign release --digest 00" + DIGEST + " | 33 bytes",
                "sign release --digest " + DIGEST + " --hash sha384 | 32 bytes",
                "sign release --digest " + DIGEST + "0 | odd",
                "sign release --digest " + DIGEST + " --send-message | needs the message",
                "sign release ./message --hash md5 | Unknown hash",
                "sign release ./message --format pem | --format",
                "sign release ./message --path m/0h | Hardened",
                "sign release ./message ./absent | no such file",
                "sign release ./home | folder",
                "sign release - - | twice",
                "sign release ./message --out ./message | destroy an input",
                "sign release ./message --out ./home/../message | destroy an input",
                "sign release ./message --out ./home/keys/release.key | home's own",
                "sign release ./message --out ./absent/out | Cannot write",
                "sign release ./message ./message --out ./out | --suffix",
                "pubkey release --format pgp | Unknown key format",
                "import k ./message | no key",
                "import k " + DIGEST + " | not a file name",
                "delete release | --yes",
                "backup --out ./message | exists",
                "restore ./absent | no such file",
                "enroll hk1_AAAA | mistyped",
                "enroll ./absent | no such file",
                "ssh-agent --socket ./message | in use",
                "frobnicate | frobnicate",
                "list | passphrase is needed"
            })
    void cheapFault_isRefusedBeforeThePassphrase(String line, String words) throws IOException {
        refuse(cli.with("HALFKEY_PASSPHRASE", ""), line, 2, words);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "keygen release | exists",
                "keygen k --parties local,absent | No server is named",
                "sign absent ./message | only a backup",
                "sign release - --passphrase-file - | only once",
                "pubkey release --format ethereum | secp256k1",
                "trust absent | No server is named"
            })
    void faultThatOnlyTheHomeShows_isRefused(String line, String words) throws IOException {
        refuse(cli, line, 2, words);
    }

    @Test
    void wrongPassphrase_exits7() throws IOException {
        refuse(cli.with("HALFKEY_PASSPHRASE", "wrong"), "sign release ./message", 7, "Wrong passphrase");
        refuse(cli.with("HALFKEY_PASSPHRASE", "caf\ufffd"), "list", 2, "UTF-8");
    }

    @Test
    void truncatedShare_exits7() throws IOException {
        Cli copy = cli.inHome("truncated");
        Path share = Signing.copy(cli.home(), copy.home()).resolve("keys/release.key");
        Files.write(share, Arrays.copyOf(Files.readAllBytes(share), 100));

        refuse(copy, "sign release ./message", 7, "truncated");
    }

    @Test
    void usedToken_exits4AndMakesNoHome() {
        String token = rig.admin().invite("bob");
        cli.inHome("first").run("enroll " + token).ok();

        cli.inHome("second").run("enroll " + token).failed(4, "token");

        assertFalse(Files.exists(folder.resolve("second")));
    }

    @Test
    void misplacedToken_isNotRepeated() {
        String token = rig.admin().invite("carol");

        Cli.Result result = cli.run("list " + token);

        result.failed(2, "hk1_...");
        assertFalse(result.errors().contains(token));
    }

    @Test
    void serverDownOrWithAnotherKey_leavesTheOldSignatureFile() throws IOException {
        String address = rig.server().address();
        Path old = cli.write("old.sig", "old");
        rig.stopServer();
        try {
            refuse(cli, "sign release ./message --out ./old.sig", 3, "Cannot reach");
            refuse(cli, "keygen other", 3, "Cannot reach");
            try (SigningServer impostor = SigningServer.builder(folder.resolve("impostor"))
                    .listen(address)
                    .start()) {
                refuse(cli, "sign release ./message --out ./old.sig", 5, impostor.address(), "wrong key");
            }
        } finally {
            rig.restartServer();
        }
        assertEquals("old", Files.readString(old));
    }

    @Test
    void fullStandardOutput_isAFailure() {
        OutputStream full = new OutputStream() {
            @Override
            public void write(int b) throws IOException {
                throw new IOException("No space left on device");
            }
        };
        ByteArrayOutputStream err = new ByteArrayOutputStream();

        int status =
                Main.run(cli.arguments("pubkey release"), InputStream.nullInputStream(), full, err, cli.environment());

        assertEquals(2, status);
        assertTrue(err.toString(UTF_8).contains("No space left"));
    }

    private void refuse(Cli command, String line, int status, String... words) throws IOException {
        Map<Path, String> before = Signing.snapshot(command.home());
        before.keySet().removeIf(file -> file.startsWith("locks"));

        command.run(line, Rig.PASSPHRASE).failed(status, words);

        Map<Path, String> after = Signing.snapshot(command.home());
        after.keySet().removeIf(file -> file.startsWith("locks"));
        assertEquals(before, after);
        assertEquals(TEXT, Files.readString(folder.resolve("message")));
    }
}
