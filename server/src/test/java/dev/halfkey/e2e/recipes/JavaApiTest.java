package dev.halfkey.e2e.recipes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.KeySpec;
import dev.halfkey.Scheme;
import dev.halfkey.SignatureValue;
import dev.halfkey.SigningException;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.e2e.Rig;
import dev.halfkey.e2e.jca.Authority;
import dev.halfkey.e2e.jca.ProviderFixture;
import dev.halfkey.jca.HalfkeyProvider;
import dev.halfkey.server.SigningPolicy;
import dev.halfkey.server.SigningPolicy.Decision;
import dev.halfkey.server.SigningServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Security;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.pkcs.jcajce.JcaPKCS10CertificationRequest;
import org.junit.jupiter.api.Test;

/** The Java of docs/java-api.md. */
class JavaApiTest extends ProviderFixture {
    private final char[] passphrase = PASSPHRASE;
    private final byte[] message = MESSAGE;

    @Test
    void client_signs() throws Exception {
        Path home = folder.resolve("first");
        String token = rig.admin().invite("first");
        // snippet: client
        try (SigningClient client = SigningClient.open(home, passphrase)) {
            client.enroll(token);
            SigningKey key = client.createKey("release", KeySpec.of(Scheme.DKLS, Curve.P256));

            PublicKey publicKey = key.publicKey();
            SignatureValue signature = key.sign(message);
            assertTrue(verify(Signature.getInstance("SHA256withECDSA"), publicKey, message, signature.encoded()));
        }
        // end snippet
    }

    @Test
    void certificates_areRequestedAndStored() throws Exception {
        SigningKey key = create("web");
        Path chainFile = Files.writeString(
                folder.resolve("chain.pem"), Authority.pem((Object[]) authority.issue(key.publicKey())));
        // snippet: certificates
        byte[] request = key.certificateRequest(new X500Principal("CN=example.com"), List.of("DNS:example.com"));
        // Once an authority has answered the request:
        key.storeCertificates(Files.readAllBytes(chainFile));
        X509Certificate leaf = key.certificates().get(0);
        // end snippet
        assertEquals(leaf.getPublicKey(), new JcaPKCS10CertificationRequest(request).getPublicKey());
    }

    @Test
    void provider_signs() throws Exception {
        PublicKey publicKey = create("release").publicKey();
        Path home = rig.home();
        Security.removeProvider("Halfkey");
        // snippet: provider
        Security.addProvider(new HalfkeyProvider().configure(home + ",timeout=5"));
        KeyStore store = KeyStore.getInstance("Halfkey");
        store.load(null, passphrase);

        Signature signer = Signature.getInstance("SHA256withECDSA");
        signer.initSign((PrivateKey) store.getKey("release", null));
        signer.update(message);
        byte[] signature = signer.sign();
        // end snippet
        assertTrue(verify(Signature.getInstance("SHA256withECDSA"), publicKey, message, signature));
    }

    @Test
    void errors_tellWhatToRetry() {
        SigningKey key = create("queued");
        Queue<byte[]> later = new ArrayDeque<>();
        rig.admin().disable(Rig.CLIENT, "queued");
        assertRefused(SigningException.class, "disabled", () -> signOrQueue(key, later));
        rig.stopServer();
        try {
            signOrQueue(rig.open(rig.home()).key("queued"), later);
        } finally {
            rig.restartServer();
        }
        assertEquals(1, later.size());
    }

    @Test
    void embeddedServer_appliesItsPolicy() {
        Path dir = folder.resolve("embedded");
        Path home = folder.resolve("billing");
        // snippet: server
        SigningPolicy invoicesOnly = request -> {
            String text =
                    request.message().map(bytes -> new String(bytes, UTF_8)).orElse("");
            return text.startsWith("invoice ") ? Decision.allow() : Decision.refuse("only invoices are signed");
        };
        try (SigningServer server = SigningServer.builder(dir)
                        .listen("127.0.0.1:0")
                        .policy(invoicesOnly)
                        .start();
                SigningClient client = SigningClient.open(home, passphrase)) {
            client.enroll(server.admin().invite("billing"));
            SigningKey key = client.createKey("invoices", KeySpec.of(Curve.P256));

            key.sendingMessages().sign("invoice 17".getBytes(UTF_8));
            assertEquals(1, server.admin().key("billing", "invoices").signatures());
            assertEquals(ErrorCode.REFUSED, refusalOf(key.sendingMessages(), message));
            assertEquals(ErrorCode.REFUSED, refusalOf(key, "invoice 18".getBytes(UTF_8)));
        }
        // end snippet
    }

    private void signOrQueue(SigningKey key, Queue<byte[]> later) {
        // snippet: errors
        try {
            key.sign(message);
        } catch (SigningException e) {
            if (!e.isRetryable()) {
                throw e;
            }
            later.add(message);
        }
        // end snippet
    }

    private static ErrorCode refusalOf(SigningKey key, byte[] message) {
        return assertRefused(SigningException.class, "only invoices", () -> key.sign(message))
                .code();
    }
}
