package dev.halfkey.e2e.jca;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.cli.Main;
import dev.halfkey.e2e.Rig;
import dev.halfkey.testing.Programs;
import dev.halfkey.testing.Programs.Result;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.security.cert.X509Certificate;
import java.util.Map;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.pkcs.PKCS10CertificationRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CertificateCommandsTest extends ProviderFixture {
    @ParameterizedTest
    @ValueSource(strings = {"P-256", "secp256k1", "Ed25519"})
    void csr_isVerifiedByOpenSsl(String curve) throws Exception {
        create(curve, Curve.forName(curve));
        Files.writeString(
                folder.resolve("request.pem"),
                halfkey("", "csr", curve, "--subject", "CN=web", "--san", "example.com,IP:192.0.2.1")
                        .succeeded());

        String report = Programs.run(folder, "openssl req -verify -text -in request.pem")
                .succeeded();

        assertTrue(report.contains("verify OK") && report.contains("DNS:example.com, IP Address:192.0.2.1"), report);
    }

    @Test
    void csr_subjectInOpenSslForm_meansTheSame() throws Exception {
        create("slashes");

        String pem = halfkey("", "csr", "slashes", "--subject", "/C=GB/O=A\\/B, Ltd/CN=web/emailAddress=a@example.com/")
                .succeeded();

        PKCS10CertificationRequest request =
                (PKCS10CertificationRequest) new PEMParser(new StringReader(pem)).readObject();
        assertEquals(
                new X500Principal("EMAILADDRESS=a@example.com, CN=web, O=A/B\\, Ltd, C=GB"),
                new X500Principal(request.getSubject().getEncoded()));
        halfkey("", "csr", "slashes", "--subject", "example.com").failedWith("not a distinguished name");
    }

    @Test
    void cert_storesInOrderAndPrints() throws Exception {
        X509Certificate[] chain = authority.issue(create("web").publicKey());
        halfkey("", "cert", "web").failedWith("has no certificates");
        halfkey(Authority.pem(chain[1]), "cert", "web", "-").failedWith("another public key");

        halfkey(Authority.pem(chain[2], chain[1], chain[0]), "cert", "web", "-").succeeded();

        assertEquals(Authority.pem((Object[]) chain), halfkey("", "cert", "web").succeeded());
    }

    private Result halfkey(String input, String... arguments) {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        Map<String, String> environment =
                Map.of("HALFKEY_HOME", rig.home().toString(), "HALFKEY_PASSPHRASE", Rig.PASSPHRASE);
        int status = Main.run(arguments, new ByteArrayInputStream(input.getBytes(UTF_8)), output, output, environment);
        return new Result(status, output.toString(UTF_8));
    }
}
