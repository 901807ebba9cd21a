package dev.halfkey.client.internal.x509;

import static dev.halfkey.ErrorCode.BAD_INPUT;
import static dev.halfkey.testing.Expect.error;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.halfkey.testing.Programs;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.cert.CertPathValidator;
import java.security.cert.CertificateFactory;
import java.security.cert.PKIXParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Random;
import java.util.Set;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChainsTest {
    private record Party(String name, KeyPair key) {
        Party(String name) throws Exception {
            this(name, KeyPairGenerator.getInstance("EC").generateKeyPair());
        }

        /** Issues a certificate that is valid between two days, counted from today. */
        X509Certificate issue(Party subject, int from, int until) throws Exception {
            Instant now = Instant.now();
            return new JcaX509CertificateConverter()
                    .getCertificate(new JcaX509v3CertificateBuilder(
                                    new X500Principal("CN=" + name),
                                    BigInteger.valueOf(1000 + until),
                                    Date.from(now.plus(Duration.ofDays(from))),
                                    Date.from(now.plus(Duration.ofDays(until))),
                                    new X500Principal("CN=" + subject.name),
                                    subject.key.getPublic())
                            .addExtension(Extension.basicConstraints, true, new BasicConstraints(true))
                            .build(new JcaContentSignerBuilder("SHA256withECDSA").build(key.getPrivate())));
        }
    }

    private final Party root = new Party("root");
    private final Party middle = new Party("middle");
    private final Party web = new Party("web");
    private final X509Certificate anchor = root.issue(root, -9, 90);
    private final X509Certificate intermediate = root.issue(middle, -9, 80);
    private final X509Certificate leaf = middle.issue(web, -9, 30);

    ChainsTest() throws Exception {}

    @Test
    void order_renewedIntermediate_keepsTheValidOne() throws Exception {
        assertDropped(root.issue(middle, -20, -1));
        assertDropped(root.issue(middle, 5, 200));
        assertDropped(root.issue(middle, -20, 2));
        assertDropped(root.issue(root, -20, -1));
    }

    @Test
    void order_renewedLeaf_keepsTheValidOne() throws Exception {
        Party former = new Party("former");

        assertDropped(middle.issue(web, -20, -1));
        assertDropped(middle.issue(web, -20, 2));
        assertDropped(web.issue(web, -20, 500));
        assertDropped(former.issue(web, -20, -1), root.issue(former, -20, 50));
    }

    @Test
    void order_rootCrossSignedByAnExpiredOne_endsAtTheValidRoot() throws Exception {
        Party former = new Party("former");

        assertDropped(former.issue(root, -20, 100), former.issue(former, -20, -1));
    }

    @Test
    void order_validLeavesForTwoNames_asksForOne() throws Exception {
        X509Certificate other = middle.issue(new Party("mail", web.key()), -9, 40);

        error(BAD_INPUT, () -> order(List.of(leaf, other, intermediate)), "CN=web", "CN=mail", "both");
    }

    @Test
    void order_onlyExpiredCertificates_keepsThem() throws Exception {
        List<X509Certificate> chain = List.of(middle.issue(web, -20, -1), root.issue(middle, -20, -1));

        assertEquals(chain, order(chain));
    }

    @Test
    @Tag("heavy")
    void read_trustedCertificateOrJoinedDer_givesTheCertificates(@TempDir Path folder) throws Exception {
        assertEquals(
                List.of(leaf, intermediate),
                CertificateFiles.read(Arrays.concatenate(leaf.getEncoded(), intermediate.getEncoded())));

        Files.write(folder.resolve("in"), leaf.getEncoded());
        for (String form : List.of("PEM", "DER")) {
            Programs.run(
                            folder,
                            "openssl x509 -inform DER -in in -trustout -addtrust serverAuth -out out -outform " + form)
                    .succeeded();
            assertEquals(List.of(leaf), CertificateFiles.read(Files.readAllBytes(folder.resolve("out"))));
        }
    }

    /** Mixes more certificates into the valid chain, and has the JDK validate what is kept. */
    private void assertDropped(X509Certificate... more) throws Exception {
        List<X509Certificate> all = new ArrayList<>(List.of(more));
        all.addAll(List.of(leaf, intermediate, anchor));
        PKIXParameters trust = new PKIXParameters(Set.of(new TrustAnchor(anchor, null)));
        trust.setRevocationEnabled(false);
        Random random = new Random(1);
        for (int round = 0; round < 3; round++) {
            List<X509Certificate> chain = order(all);

            CertPathValidator.getInstance("PKIX")
                    .validate(CertificateFactory.getInstance("X.509").generateCertPath(chain), trust);
            assertEquals(List.of(leaf, intermediate, anchor), chain);
            Collections.shuffle(all, random);
        }
    }

    private List<X509Certificate> order(List<X509Certificate> all) {
        return Chains.order("web", web.key().getPublic(), all).stream()
                .map(Chains::decode)
                .toList();
    }
}
