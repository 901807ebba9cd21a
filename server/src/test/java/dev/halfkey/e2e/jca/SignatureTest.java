package dev.halfkey.e2e.jca;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.SigningKey;
import dev.halfkey.e2e.Rig;
import dev.halfkey.jca.HalfkeyProvider;
import dev.halfkey.server.SigningPolicy.Decision;
import dev.halfkey.server.SigningRequest;
import dev.halfkey.server.SigningServer;
import java.io.NotSerializableException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.KeyPair;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.interfaces.ECKey;
import java.security.interfaces.ECPrivateKey;
import java.security.interfaces.EdECPrivateKey;
import java.security.spec.EdDSAParameterSpec;
import java.util.List;
import java.util.Random;
import java.util.ServiceLoader;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SignatureTest extends ProviderFixture {
    private volatile SigningRequest lastRequest;

    @Override
    protected SigningServer.Builder configure(SigningServer.Builder server) {
        return server.policy(request -> {
            lastRequest = request;
            return Decision.allow();
        });
    }

    @BeforeAll
    void createKeys() {
        Curve.values().forEach(curve -> create(curve.name(), curve));
    }

    @ParameterizedTest
    @ValueSource(strings = {"P-256", "P-384", "P-521"})
    void sign_everyAlgorithm_verifiesInTheJdkAndHere(String curve) throws Exception {
        for (String hash : List.of("NONE", "SHA256", "SHA384", "SHA512")) {
            assertRoundTrip(hash + "withECDSA", curve, MESSAGE);
            assertRoundTrip(hash + "withECDSAinP1363Format", curve, MESSAGE);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.2.840.10045.4.3.2", "OID.1.2.840.10045.4.3.3", "1.2.840.10045.4.3.4"})
    void sign_algorithmByOid_verifies(String oid) throws Exception {
        assertRoundTrip(oid, "P-256", MESSAGE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Ed25519", "EdDSA", "1.3.101.112"})
    void sign_frostKey_verifies(String algorithm) throws Exception {
        assertRoundTrip(algorithm, "Ed25519", MESSAGE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"P-256", "P-384", "P-521"})
    void sign_digestOfAnyLength_verifies(String curve) throws Exception {
        Random random = new Random(1);
        for (int length : new int[] {1, 20, 28, 31, 32, 33, 47, 48, 49, 63, 64}) {
            byte[] digest = new byte[length];
            random.nextBytes(digest);
            assertRoundTrip("NONEwithECDSA", curve, digest);
        }
        assertRefused(SignatureException.class, "64 bytes", () -> sign("NONEwithECDSA", key(curve), new byte[65]));
    }

    @Test
    void sign_lindellKeyFromTheKeyStore_verifies() throws Exception {
        try (Rig released = Rig.released(folder.resolve("released"))) {
            KeyStore store = KeyStore.getInstance(
                    "Halfkey", new HalfkeyProvider().configure(released.home().toString()));
            store.load(null, PASSPHRASE);

            assertSigns(
                    store,
                    "lindell-P-256",
                    released.client().key("lindell-P-256").publicKey());
        }
    }

    @Test
    void sign_derivedSecp256k1Key_verifiesInBouncyCastleAndHere() throws Exception {
        SigningKey child = rig.client().key("secp256k1").derive("m/0/7");
        byte[] signature = sign("SHA256withECDSA", HalfkeyProvider.privateKey(child), MESSAGE);

        Signature theirs = Signature.getInstance("SHA256withECDSA", new BouncyCastleProvider());
        assertTrue(verify(theirs, child.publicKey(), MESSAGE, signature));
        assertTrue(verify(ours("SHA256withECDSA"), child.publicKey(), MESSAGE, signature));
        assertFalse(verify(ours("SHA256withECDSA"), publicKey("secp256k1"), MESSAGE, signature));
    }

    @Test
    void sign_inPiecesAndAgain_startsAfreshEachTime() throws Exception {
        Signature signer = Signature.getInstance("SHA256withECDSA");
        signer.initSign(key("P-256"));
        for (int round = 0; round < 2; round++) {
            signer.update(MESSAGE[0]);
            signer.update(MESSAGE, 1, 4);
            signer.update(ByteBuffer.wrap(MESSAGE, 5, MESSAGE.length - 5));
            assertTrue(verify(Signature.getInstance("SHA256withECDSA"), publicKey("P-256"), MESSAGE, signer.sign()));
        }
    }

    @Test
    void sign_messagesSetting_showsThePolicyTheMessage() throws Exception {
        sign("SHA256withECDSA", key("P-256"), MESSAGE);
        assertTrue(lastRequest.message().isEmpty());

        assertSigns(load(provider(",messages")), "P-256", publicKey("P-256"));
        assertArrayEquals(MESSAGE, lastRequest.message().orElseThrow());
    }

    @Test
    void sign_overTheMessageLimit_worksOnlyWhereItIsHashedHere() throws Exception {
        byte[] large = new byte[5 << 20];
        PrivateKey sending =
                HalfkeyProvider.privateKey(rig.client().key("P-256").sendingMessages());

        assertRoundTrip("SHA256withECDSA", "P-256", large);
        assertRefused(SignatureException.class, "4 MiB", () -> sign("SHA256withECDSA", sending, large));
        assertRefused(SignatureException.class, "4 MiB", () -> sign("Ed25519", key("Ed25519"), large));
    }

    @Test
    void sign_serverDown_explainsItselfAndRecovers() throws Exception {
        PrivateKey hasty = (PrivateKey) load(provider(",timeout=2")).getKey("P-256", null);
        rig.stopServer();
        try {
            SignatureException failure =
                    assertRefused(SignatureException.class, "127.0.0.1", () -> sign("SHA256withECDSA", hasty, MESSAGE));
            assertEquals(ErrorCode.UNAVAILABLE, ((SigningException) failure.getCause()).code());
        } finally {
            rig.restartServer();
        }
        assertRoundTrip("SHA256withECDSA", "P-256", MESSAGE);
    }

    @Test
    void init_foreignOrMismatchedKey_isInvalid() throws Exception {
        KeyPair whole = Authority.wholeKey("EC");
        PublicKey ed448 = Authority.wholeKey("Ed448").getPublic();

        assertThrows(InvalidKeyException.class, () -> ours("SHA256withECDSA").initSign(whole.getPrivate()));
        assertThrows(InvalidKeyException.class, () -> ours("SHA256withECDSA").initSign(key("Ed25519")));
        assertThrows(InvalidKeyException.class, () -> ours("Ed25519").initSign(key("P-256")));
        assertThrows(InvalidKeyException.class, () -> ours("Ed25519").initVerify(whole.getPublic()));
        assertThrows(InvalidKeyException.class, () -> ours("EdDSA").initVerify(ed448));
    }

    @Test
    void setParameter_prehashOrContext_isRefused() throws Exception {
        ours("Ed25519").setParameter(new EdDSAParameterSpec(false));
        for (EdDSAParameterSpec spec : List.of(new EdDSAParameterSpec(true), new EdDSAParameterSpec(false, MESSAGE))) {
            assertThrows(
                    InvalidAlgorithmParameterException.class,
                    () -> ours("Ed25519").setParameter(spec));
        }
    }

    @Test
    void verify_othersSignatures_acceptsHighSAndRefusesOtherEncodings() throws Exception {
        KeyPair whole = Authority.wholeKey("EC");
        for (int i = 0; i < 16; i++) {
            byte[] der = sign("SHA256withECDSA", whole.getPrivate(), MESSAGE);
            assertTrue(verify(ours("SHA256withECDSA"), whole.getPublic(), MESSAGE, der));
            assertFalse(verify(ours("SHA256withECDSAinP1363Format"), whole.getPublic(), MESSAGE, der));
        }
        byte[] raw = sign("SHA256withECDSAinP1363Format", whole.getPrivate(), MESSAGE);
        assertRefused(
                SignatureException.class,
                "DER",
                () -> verify(ours("SHA256withECDSA"), whole.getPublic(), MESSAGE, raw));
    }

    @Test
    void privateKey_revealsNothing() {
        PrivateKey ec = key("P-384");
        EdECPrivateKey ed = assertInstanceOf(EdECPrivateKey.class, key("Ed25519"));

        assertEquals(
                384, assertInstanceOf(ECKey.class, ec).getParams().getOrder().bitLength());
        assertFalse(ec instanceof ECPrivateKey);
        assertTrue(ed.getBytes().isEmpty());
        assertEquals(List.of("EC", "EdDSA"), List.of(ec.getAlgorithm(), ed.getAlgorithm()));
        assertNull(ec.getFormat());
        assertNull(ec.getEncoded());
        assertThrows(
                NotSerializableException.class,
                () -> new ObjectOutputStream(OutputStream.nullOutputStream()).writeObject(ec));
    }

    @Test
    void provider_isFoundAsAService() {
        assertTrue(ServiceLoader.load(Provider.class).stream()
                .anyMatch(service -> service.type() == HalfkeyProvider.class));
    }

    private void assertRoundTrip(String algorithm, String curve, byte[] input) throws Exception {
        byte[] signature = sign(algorithm, key(curve), input);
        String what = algorithm + " of " + input.length + " bytes";
        assertTrue(verify(Signature.getInstance(algorithm, "SunEC"), publicKey(curve), input, signature), what);
        assertTrue(verify(ours(algorithm), publicKey(curve), input, signature), what);
        byte[] other = input.clone();
        other[0] ^= 1;
        assertFalse(verify(ours(algorithm), publicKey(curve), other, signature), what);
    }

    private static Signature ours(String algorithm) throws Exception {
        return Signature.getInstance(algorithm, "Halfkey");
    }

    private PrivateKey key(String name) {
        return HalfkeyProvider.privateKey(rig.client().key(name));
    }

    private PublicKey publicKey(String name) {
        return rig.client().key(name).publicKey();
    }
}
