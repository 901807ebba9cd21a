package dev.halfkey.e2e.jca;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.client.SigningKey;
import java.io.OutputStream;
import java.nio.file.Files;
import java.security.KeyStore;
import java.security.PublicKey;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.pkcs.PKCS10CertificationRequest;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("heavy")
class JdkToolsTest extends ProviderFixture {
    private static final String GENERATE = "-genkeypair -dname CN=generated -providername Halfkey ";

    private Tools tools;

    @BeforeAll
    void writeTrustStore() throws Exception {
        tools = new Tools(folder, rig.home());
        try (OutputStream file = Files.newOutputStream(folder.resolve("trust.p12"))) {
            authority.trustStore().store(file, PASSPHRASE);
        }
    }

    @Test
    void keytoolAndJarsigner_fromRequestToSignedJar() throws Exception {
        SigningKey key = create("release");
        certified("edwards", Curve.ED25519);

        String listing = tools.keytool("", "-list").succeeded();
        assertTrue(listing.lines().anyMatch(line -> line.matches("release, .*PrivateKeyEntry.*")), listing);

        tools.keytool("", "-certreq -alias release -file release.csr").succeeded();
        try (PEMParser pem = new PEMParser(Files.newBufferedReader(folder.resolve("release.csr")))) {
            PKCS10CertificationRequest request = (PKCS10CertificationRequest) pem.readObject();
            assertArrayEquals(
                    key.publicKey().getEncoded(),
                    request.getSubjectPublicKeyInfo().getEncoded());
        }
        Files.writeString(folder.resolve("release.pem"), Authority.pem((Object[]) authority.issue(key.publicKey())));
        tools.keytool("", "-importcert -noprompt -alias release -file release.pem")
                .succeeded();
        assertEquals(3, key.certificates().size());

        writeJar("app.jar");
        tools.jarsigner("app.jar release").succeeded();
        tools.jarsigner("app.jar edwards").succeeded();
        String report = tools.plain(
                        "jarsigner",
                        "-verify -strict -verbose -keystore trust.p12 -storepass:env HALFKEY_PASSPHRASE app.jar")
                .succeeded();
        assertTrue(
                report.contains("jar verified.") && report.contains("withECDSA") && report.contains("Ed25519"), report);
    }

    @Test
    void jarsigner_serverDown_saysSo() throws Exception {
        create("unreachable");
        writeJar("unsigned.jar");
        rig.stopServer();
        try {
            tools.jarsigner("unsigned.jar unreachable")
                    .failedWith("unable to sign jar: java.security.SignatureException");
        } finally {
            rig.restartServer();
        }
    }

    @Test
    void keytool_generatesRenamesAndDeletes() throws Exception {
        List<String> before = keysOnServer();
        KeyStore store = load();

        tools.keytool(",generate", GENERATE + "-alias fresh -keyalg EC -groupname secp384r1")
                .succeeded();
        PublicKey key = store.getCertificate("fresh").getPublicKey();
        assertEquals(before.size() + 1, keysOnServer().size());

        tools.keytool("", "-changealias -alias fresh -destalias renamed").succeeded();
        assertFalse(store.containsAlias("fresh"));
        assertSigns(store, "renamed", key);

        tools.keytool("", "-delete -alias renamed").succeeded();
        assertEquals(before, keysOnServer());
    }

    @Test
    void keytool_failsAfterGenerating_leavesNoOrphan() throws Exception {
        List<String> before = keysOnServer();
        int audited = rig.admin().audit().size();

        tools.keytool(",generate", GENERATE + "-alias lost -keyalg Ed25519 -ext nonsense")
                .failedWith("nonsense");

        assertTrue(rig.admin().audit().stream()
                .skip(audited)
                .anyMatch(entry -> entry.action().equals("create")));
        assertEquals(before, keysOnServer());
        assertEquals(before.size(), rig.client().keys().size());
    }

    @Test
    void keytool_generatesWithoutProviderName_isRefused() throws Exception {
        tools.keytool(",generate", "-genkeypair -dname CN=whole -alias whole -keyalg EC")
                .failedWith("-providername");

        assertFalse(keysOnServer().contains("whole"));
    }

    @Test
    void keytool_storepasswd_isRefused() throws Exception {
        tools.keytool("", "-storepasswd -new another-passphrase").failedWith("cannot change");
    }

    @Test
    void keytool_givenAFile_leavesItAsItWas() throws Exception {
        byte[] before = Files.readAllBytes(folder.resolve("trust.p12"));
        Files.writeString(folder.resolve("root.pem"), Authority.pem(authority.root));

        tools.keytool("", "-keystore trust.p12 -importcert -noprompt -alias root -file root.pem")
                .succeeded();

        assertArrayEquals(before, Files.readAllBytes(folder.resolve("trust.p12")));
        assertEquals(authority.root, load().getCertificate("root"));
    }

    private void writeJar(String name) throws Exception {
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(folder.resolve(name)), new Manifest())) {
            jar.putNextEntry(new JarEntry("message.txt"));
            jar.write(MESSAGE);
        }
    }
}
