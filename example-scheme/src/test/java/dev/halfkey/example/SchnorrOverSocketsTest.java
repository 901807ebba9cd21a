package dev.halfkey.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.KeySpec;
import dev.halfkey.Scheme;
import dev.halfkey.SignatureValue;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.jca.HalfkeyProvider;
import dev.halfkey.server.SigningPolicy;
import dev.halfkey.server.SigningRequest;
import dev.halfkey.server.SigningServer;
import dev.halfkey.testing.Expect;
import dev.halfkey.testing.Independent;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import javax.security.auth.x500.X500Principal;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The stock client and server, which know nothing of this scheme or its algorithm. */
class SchnorrOverSocketsTest {
    private static final Scheme SCHNORR = Scheme.forName("schnorr");
    private static final byte[] MESSAGE = "pay 5".getBytes(UTF_8);
    private static final char[] PASSPHRASE = "a long passphrase".toCharArray();
    private static final AtomicReference<SigningRequest> SEEN = new AtomicReference<>();

    @TempDir
    static Path folder;

    private static SigningServer server;
    private static SigningClient client;
    private static SigningKey key;

    @BeforeAll
    static void createKey() {
        server = SigningServer.builder(folder.resolve("server"))
                .listen("127.0.0.1:0")
                .policy(request -> {
                    SEEN.set(request);
                    return SigningPolicy.Decision.allow();
                })
                .start();
        client = SigningClient.open(folder.resolve("home"), PASSPHRASE);
        client.enroll(server.admin().invite("alice"));
        key = client.createKey("new", KeySpec.of(SCHNORR, Curve.P256));
    }

    @AfterAll
    static void stop() {
        client.close();
        server.close();
    }

    @Test
    void sign_beforeAndAfterARefreshAndUnderAChildKey_verifies() {
        assertSigns(key);
        client.refresh("new");
        assertSigns(key);
        assertSigns(key.derive("m/0/7"));

        assertEquals(SCHNORR, SEEN.get().scheme());
        assertArrayEquals(MESSAGE, SEEN.get().message().orElseThrow());
        assertEquals(SCHNORR, server.admin().key("alice", "new").scheme());
    }

    @Test
    void whatOnlyEcdsaCanDo_isRefusedByName() {
        assertEquals("Schnorr", key.algorithm());
        Expect.error(ErrorCode.BAD_INPUT, () -> key.signDigest(new byte[32]), "Schnorr");
        Expect.error(ErrorCode.BAD_INPUT, () -> key.sign(MESSAGE).recoveryId(), "Schnorr");
        Expect.error(
                ErrorCode.BAD_INPUT, () -> key.certificateRequest(new X500Principal("CN=x"), List.of()), "Schnorr");
    }

    @Test
    void keyStore_offersOnlyKeysThatJcaHasAnAlgorithmFor() throws Exception {
        client.createKey("usual", KeySpec.of(Curve.P256));
        KeyStore store = KeyStore.getInstance(
                "Halfkey",
                new HalfkeyProvider().configure(folder.resolve("home").toString()));
        store.load(null, PASSPHRASE);

        assertEquals(List.of("usual"), Collections.list(store.aliases()));
    }

    private static void assertSigns(SigningKey signer) {
        SignatureValue signature = signer.sign(MESSAGE);

        IndependentSchnorr.assertValid(Independent.point(signer.publicKey()), MESSAGE, signature.encoded());
        assertTrue(signer.verifyingKey().verify(MESSAGE, signature.encoded()));
        assertFalse(signer.verifyingKey().verify(new byte[1], signature.encoded()));
    }
}
