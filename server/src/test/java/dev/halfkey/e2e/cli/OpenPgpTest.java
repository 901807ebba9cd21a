package dev.halfkey.e2e.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Hash;
import dev.halfkey.cli.testing.Cli;
import dev.halfkey.client.ApprovalRequest;
import dev.halfkey.client.SigningClient;
import dev.halfkey.testing.Releases;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bouncycastle.openpgp.PGPPublicKey;
import org.bouncycastle.openpgp.PGPSignature;
import org.bouncycastle.openpgp.PGPSignatureList;
import org.bouncycastle.openpgp.PGPUtil;
import org.bouncycastle.openpgp.bc.BcPGPObjectFactory;
import org.bouncycastle.openpgp.bc.BcPGPPublicKeyRing;
import org.bouncycastle.openpgp.operator.bc.BcPGPContentVerifierBuilderProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The OpenPGP commands, through an agent unless a test says otherwise. {@link OpenPgpToolsTest} has gpg check them. */
@Timeout(240)
class OpenPgpTest extends WithServer {
    private static final String APPROVAL = "default: deny\nrules: [{then: approve, approvers: [bob]}]\n";

    private RunningAgent agent;
    private Cli remote;
    private SigningClient bob;
    private PGPPublicKey release;

    @BeforeAll
    void serve() throws IOException {
        agent = RunningAgent.start(cli, "--socket ./agent");
        remote = cli.with("HALFKEY_AGENT", folder.resolve("agent").toString())
                .with("HALFKEY_PASSPHRASE", "")
                .with("HALFKEY_CACHE", folder.resolve("cache").toString());
        bob = rig.enrol("bob");
        release = certificate(cli, "release");
    }

    @AfterAll
    void stopAgent() {
        agent.close();
    }

    @AfterEach
    void allowAll() {
        rig.admin().removePolicy();
    }

    /** The key is that of RFC 8032's first test. Its fingerprint was computed by section 5.5.4.2 of RFC 9580. */
    @Test
    void fingerprint_dependsOnThePublicKeyAlone() throws IOException {
        cli.write("known.pem", """
                -----BEGIN PRIVATE KEY-----
                MC4CAQAwBQYDK2VwBCIEIJ1hsZ3v/VpguoRK9JLsLMREScVpezJpGXA7rAMcrn9g
                -----END PRIVATE KEY-----
                """);
        cli.run("import known ./known.pem").ok();

        assertEquals("6BA900248D02E023FA608875CF2D8FB97A0C941A", fingerprint(certificate(remote, "known")));
    }

    @Test
    void sign_severalFiles_writesArmorBesideEach() throws Exception {
        cli.write("empty", "");

        remote.run("sign release ./message ./empty --format openpgp --suffix .asc")
                .ok();

        assertVerifies(cli.read("message.asc"), TEXT);
        assertVerifies(cli.read("empty.asc"), "");
    }

    @Test
    void gpg_asGitRunsIt_findsTheKeyByNameOrId() throws Exception {
        String fingerprint = fingerprint(release);
        for (String user : List.of("release", fingerprint, "0x" + fingerprint.substring(24) + "!")) {
            Cli.Result signed = remote.run("gpg --status-fd=2 -bsau " + user, TEXT);

            assertTrue(signed.ok().startsWith("-----BEGIN PGP SIGNATURE-----"));
            assertTrue(signed.errors().contains("\n[GNUPG:] SIG_CREATED D 19 8 00 "), signed.errors());
            assertVerifies(signed.bytes(), TEXT);
        }
    }

    @Test
    void gpg_withoutAgent_takesThePassphraseAsMavenSendsIt() throws Exception {
        String passphrase = cli.environment().get("HALFKEY_PASSPHRASE");

        cli.with("HALFKEY_PASSPHRASE", "")
                .run(
                        "gpg --batch --pinentry-mode loopback --passphrase-fd 0 -u release -b --batch ./message",
                        passphrase + "\n")
                .ok();

        assertVerifies(cli.read("message.sig"), TEXT);
    }

    @Test
    void sign_repeatedInALaterSecond_signsOnceApproved() throws Exception {
        rig.admin().setPolicy(APPROVAL);
        Cli.Result pending = remote.run("sign release - --format openpgp", "later");
        pending.failed(8, "is pending");
        long asked = Instant.now().getEpochSecond();

        ApprovalRequest request = bob.approvals().get(0);
        Matcher suffix = Pattern.compile("the bytes (\\p{XDigit}{82})\\.").matcher(pending.errors());
        assertTrue(suffix.find(), pending.errors());
        MessageDigest digest = Hash.SHA256.newDigest();
        digest.update("later".getBytes(StandardCharsets.UTF_8));
        assertEquals(
                HexFormat.of().formatHex(digest.digest(HexFormat.of().parseHex(suffix.group(1)))),
                HexFormat.of().formatHex(request.digest()));
        bob.approve(request.id());
        while (Instant.now().getEpochSecond() == asked) {
            Thread.sleep(50);
        }

        for (String line : List.of("sign release - --format openpgp", "gpg -bau release")) {
            assertVerifies(remote.run(line, "later").ok().getBytes(StandardCharsets.US_ASCII), "later");
        }
    }

    @Test
    void pubkey_repeated_signsOnceApproved() throws IOException {
        rig.admin().setPolicy(APPROVAL);
        remote.run("pubkey release --format openpgp --user-id ci@example.com").failed(8, "is pending");

        bob.approve(bob.approvals().get(0).id());

        assertEquals(fingerprint(release), fingerprint(certificate(remote, "release")));
    }

    @Test
    void sign_withACacheThatOthersCanWrite_neitherReadsNorKeepsATime() throws Exception {
        rig.admin().setPolicy(APPROVAL);
        Path cache = folder.resolve("open-cache");
        Cli exposed = remote.with("HALFKEY_CACHE", cache.toString());
        exposed.run("gpg -bau release", "planted").failed(8, "is pending");
        Files.writeString(Releases.children(cache.resolve("openpgp")).get(0), "2021-01-01T00:00:00Z");
        Files.setPosixFilePermissions(cache, PosixFilePermissions.fromString("rwxrwxrwx"));

        Cli.Result again = exposed.run("gpg -bau release", "planted");

        again.failed(8, "only a run that waits");
        assertFalse(again.errors().contains("5fee6600"), again.errors());
        bob.approvals().forEach(request -> bob.deny(request.id()));
    }

    @Test
    void gpg_withoutCache_signsOnlyByWaiting() throws Exception {
        rig.admin().setPolicy(APPROVAL);
        Cli forgetful = remote.with("HALFKEY_CACHE", "off");
        forgetful.run("gpg -bau release", "lost").failed(8, "only a run that waits");
        bob.deny(bob.approvals().get(0).id());

        CompletableFuture<Cli.Result> waiting = CompletableFuture.supplyAsync(
                () -> forgetful.with("HALFKEY_GPG_WAIT", "1").run("gpg -bau release", "awaited"));
        while (bob.approvals().isEmpty() && !waiting.isDone()) {
            Thread.sleep(50);
        }
        bob.approve(bob.approvals().get(0).id());

        assertVerifies(waiting.get().bytes(), "awaited");
    }

    @Test
    void badUsage_isRefusedWithTheNextStep() {
        remote.run("pubkey release --format openpgp").failed(2, "--user-id");
        remote.run("pubkey release --format gpg").failed(2, "pem", "openpgp");
        remote.run("pubkey release --user-id ci").failed(2, "--format openpgp");
        remote.run("pubkey release --format openpgp --user-id a\nb").failed(2, "one line");
        remote.run("sign release --format openpgp --digest " + "00".repeat(32)).failed(2, "--digest");
        remote.run("sign release ./message --format openpgp --hash sha512").failed(2, "--hash");
        remote.run("sign release ./message ./message --format openpgp").failed(2, "--suffix");
        remote.run("gpg -sau release").failed(2, "--detach-sign");
        remote.run("gpg -bsau <carol@example.com>").failed(2, "user.signingkey");
        remote.run("gpg -bsau " + "0".repeat(16)).failed(2, "No key has");
        remote.run("gpg -bau release --status-fd 3").failed(2, "1 or 2");
        remote.run("gpg -bau release --passphrase-fd 0").failed(2, "named FILE");
        remote.run("gpg -bau release -o ./message ./message").failed(2, "destroy an input");
    }

    private static PGPPublicKey certificate(Cli command, String key) throws IOException {
        Cli.Result printed = command.run("pubkey " + key + " --format openpgp --user-id ci@example.com");
        assertTrue(printed.ok().startsWith("-----BEGIN PGP PUBLIC KEY BLOCK-----"));
        return new BcPGPPublicKeyRing(PGPUtil.getDecoderStream(new ByteArrayInputStream(printed.bytes())))
                .getPublicKey();
    }

    private static String fingerprint(PGPPublicKey key) {
        return HexFormat.of().withUpperCase().formatHex(key.getFingerprint());
    }

    private void assertVerifies(byte[] file, String data) throws Exception {
        Object packets = new BcPGPObjectFactory(PGPUtil.getDecoderStream(new ByteArrayInputStream(file))).nextObject();
        PGPSignature signature = ((PGPSignatureList) packets).get(0);
        signature.init(new BcPGPContentVerifierBuilderProvider(), release);
        signature.update(data.getBytes(StandardCharsets.UTF_8));
        assertTrue(signature.verify());
    }
}
