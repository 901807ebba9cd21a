package dev.halfkey.client;

import static dev.halfkey.ErrorCode.BAD_INPUT;
import static dev.halfkey.ErrorCode.WRONG_PASSPHRASE;
import static dev.halfkey.client.Samples.BC;
import static dev.halfkey.client.Samples.bytes;
import static dev.halfkey.client.Samples.pem;
import static dev.halfkey.testing.Expect.error;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.fail;

import dev.halfkey.Curve;
import dev.halfkey.KeySpec;
import dev.halfkey.SigningException;
import dev.halfkey.testing.Programs;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.SecureRandom;
import java.security.interfaces.ECPrivateKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.nist.NISTObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.EncryptedPrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.EncryptionScheme;
import org.bouncycastle.asn1.pkcs.KeyDerivationFunc;
import org.bouncycastle.asn1.pkcs.PBES2Parameters;
import org.bouncycastle.asn1.pkcs.PBKDF2Params;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x9.ECNamedCurveTable;
import org.bouncycastle.asn1.x9.X9ECParameters;
import org.bouncycastle.asn1.x9.X9ECPoint;
import org.bouncycastle.openssl.PKCS8Generator;
import org.bouncycastle.openssl.jcajce.JcaMiscPEMGenerator;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8EncryptorBuilder;
import org.bouncycastle.openssl.jcajce.JcePEMEncryptorBuilder;
import org.bouncycastle.util.BigIntegers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class WholeKeyTest {
    private static final String PASSPHRASE = "open-sesame";

    @TempDir
    Path folder;

    @ParameterizedTest
    @MethodSource(Samples.CURVES)
    void read_everyFormHoweverSaved_givesTheSameKey(Curve curve) throws Exception {
        KeyPair pair = Samples.pair(curve);
        byte[] pkcs8 = pair.getPrivate().getEncoded();
        String hex = HexFormat.of().formatHex(secret(pair, curve));
        List<String> named = new ArrayList<>(List.of(
                pem("PRIVATE KEY", pkcs8),
                pem("PRIVATE KEY", pkcs8).replace('\n', ' '),
                pem("PRIVATE KEY", pkcs8).replace("\n", "\\n"),
                "Bag Attributes\n  friendlyName: a\n" + pem("PRIVATE KEY", pkcs8)
                        + pem("PUBLIC KEY", pair.getPublic().getEncoded()),
                Base64.getMimeEncoder().encodeToString(pkcs8),
                jwk(pair, secret(pair, curve))));
        if (curve.isEcdsa()) {
            byte[] name = ECNamedCurveTable.getOID(curve.name()).getEncoded();
            named.add(pem("EC PARAMETERS", name) + pem(new JcaMiscPEMGenerator(pair.getPrivate())));
            assertKey(pair, PrivateKeyInfo.getInstance(pkcs8).getPrivateKey().getOctets(), null);
        }

        assertKey(pair, pkcs8, null);
        for (String text : named) {
            Samples.savings(text).forEach(file -> assertKey(pair, file, null));
        }
        for (String text : List.of(hex, "0x" + hex, hex.toUpperCase(), hex.replaceAll("(..)(?!$)", "$1:"))) {
            Samples.savings(text).forEach(file -> assertKey(pair, file, curve));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"EC", "Ed25519"})
    void of_keyFromTheJdk_keepsItsPublicKey(String algorithm) throws Exception {
        KeyPair pair = KeyPairGenerator.getInstance(algorithm, "SunEC").generateKeyPair();

        assertEquals(
                pair.getPublic(), WholeKey.of(pair.getPrivate()).verifyingKey().publicKey());
    }

    @Test
    void read_encrypted_needsTheRightPassphraseAndWipesIt() throws Exception {
        KeyPair pair = Samples.pair(Curve.P256);
        char[] secret = PASSPHRASE.toCharArray();
        List<String> files = new ArrayList<>();
        for (var cipher : List.of(PKCS8Generator.AES_256_CBC, PKCS8Generator.PBE_SHA1_3DES)) {
            var builder = new JceOpenSSLPKCS8EncryptorBuilder(cipher).setProvider(BC);
            files.add(pem(new JcaPKCS8Generator(
                    pair.getPrivate(), builder.setPassword(secret).build())));
        }
        var legacy = new JcePEMEncryptorBuilder("AES-128-CBC").setProvider(BC).build(secret);
        files.add(pem(new JcaMiscPEMGenerator(pair.getPrivate(), legacy)));

        for (String text : files) {
            for (byte[] file : Samples.savings(text)) {
                char[] given = secret.clone();
                assertEquals(
                        VerifyingKey.of(pair.getPublic()),
                        WholeKey.read(file, null, () -> given).verifyingKey());
                assertArrayEquals(new char[given.length], given);
            }
            error(WRONG_PASSPHRASE, () -> WholeKey.read(bytes(text), null, "other"::toCharArray), "passphrase");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ec -param_enc explicit",
                "ec -conv_form compressed",
                "ec -no_public -outform DER",
                "ec -text",
                "ec -des3",
                "pkcs8 -topk8",
                "pkcs8 -topk8 -outform DER",
                "pkcs8 -topk8 -v2 des3 -v2prf hmacWithSHA512",
                "pkcs8 -topk8 -scrypt -scrypt_N 1024",
                "pkcs8 -topk8 -v1 PBE-SHA1-3DES"
            })
    void read_whatOpenSslWrites_givesItsPublicKey(String conversion) throws Exception {
        KeyPair pair = Samples.pair(Curve.P384);
        Files.writeString(
                folder.resolve("in"), pem("PRIVATE KEY", pair.getPrivate().getEncoded()));
        String passphrase = "pässwörd";
        Files.writeString(folder.resolve("pass"), passphrase);
        Programs.run(folder, "openssl " + conversion + " -in in -out out -passout file:pass")
                .succeeded();

        WholeKey key = WholeKey.read(Files.readAllBytes(folder.resolve("out")), null, passphrase::toCharArray);

        assertEquals(VerifyingKey.of(pair.getPublic()), key.verifyingKey());
    }

    @ParameterizedTest
    @CsvSource({"ed25519,256,''", "ed25519,256,secret", "ecdsa,256,''", "ecdsa,384,secret", "ecdsa,521,''"})
    void read_whatSshKeygenWrites_givesItsPublicKey(String type, String bits, String passphrase) throws Exception {
        List<String> command = List.of("ssh-keygen", "-t", type, "-b", bits, "-a", "1", "-N", passphrase, "-f", "id");
        Programs.run(folder, Map.of(), command).succeeded();
        byte[] file = Files.readAllBytes(folder.resolve("id"));
        String line = Files.readString(folder.resolve("id.pub"));

        VerifyingKey key = WholeKey.read(file, null, passphrase::toCharArray).verifyingKey();

        assertEquals(line.substring(0, line.lastIndexOf(' ')), new String(key.encode(KeyFormat.SSH), US_ASCII));
        assertEquals(key, VerifyingKey.read(bytes("no-pty " + line), null));
        refuse(line, null, "a public key");
        if (!passphrase.isEmpty()) {
            error(WRONG_PASSPHRASE, () -> WholeKey.read(file, null, "other"::toCharArray));
        }
    }

    @Test
    void read_xprv_keepsItsPlaceInTheTree() {
        for (byte[] file : Samples.savings(Samples.XPRV)) {
            assertArrayEquals(
                    bytes(Samples.XPUB), read(file, null).verifyingKey().encode(KeyFormat.XPUB));
        }
        refuse(Samples.XPRV.replace("9uHR", "9uHS"), null, "checksum");
        refuse(Samples.XPRV.substring(0, 100), null, "incomplete");
        refuse(Samples.XPRV, Curve.P384, "No standard");
    }

    @Test
    void read_somethingElse_namesWhatItIs() throws Exception {
        KeyPair pair = Samples.pair(Curve.P256);
        KeyPair rsa = Samples.of("RSA");
        String key = pem("PRIVATE KEY", pair.getPrivate().getEncoded());

        for (KeyFormat format : List.of(KeyFormat.PEM, KeyFormat.DER, KeyFormat.JWK, KeyFormat.SSH, KeyFormat.HEX)) {
            byte[] file = VerifyingKey.of(pair.getPublic()).encode(format);
            error(BAD_INPUT, () -> read(file, Curve.P256), "a public key");
        }
        refuse(Samples.XPUB, null, "a public key");
        refuse(pem("PRIVATE KEY", rsa.getPrivate().getEncoded()), null, "RSA");
        refuse(pem(new JcaMiscPEMGenerator(rsa.getPrivate())), null, "RSA");
        refuse("{\"kty\":\"RSA\",\"d\":\"AQ\"}", null, "RSA");
        error(BAD_INPUT, () -> WholeKey.of(Samples.of("X25519").getPrivate()), "X25519");
        error(BAD_INPUT, () -> WholeKey.of(Samples.onCurve("brainpoolP256r1").getPrivate()), "brainpoolP256r1");
        refuse(key + key, null, "several keys");
        refuse(key, Curve.P384, "on P-256, not P-384");
        refuse(key.substring(0, 100), null, "truncated");
        refuse("", null, "empty");
        refuse("Dear Carol, here it is!", null, "no key");
        refuse("A".repeat(1 << 20) + "A", null, "1 MiB");
    }

    @Test
    void read_bareNumber_mustBeWholeAndInRange() {
        refuse("46".repeat(32), null, "which curve");
        refuse("46".repeat(31), Curve.P256, "31 bytes");
        refuse("46".repeat(32), Curve.P384, "has 48");
        refuse("00".repeat(32), Curve.P256, "zero");
        refuse(ECNamedCurveTable.getByName("P-256").getN().toString(16), Curve.P256, "order");
    }

    @ParameterizedTest
    @MethodSource(Samples.CURVES)
    void read_alteredSecret_doesNotMatchItsPublicKey(Curve curve) throws Exception {
        KeyPair pair = Samples.pair(curve);
        byte[] secret = secret(pair, curve);
        secret[secret.length - 1] ^= 1;

        refuse(jwk(pair, secret), null, "does not match");
    }

    @Test
    void read_knownCurveWithAnotherGenerator_isRefused() throws Exception {
        X9ECParameters p256 = ECNamedCurveTable.getByName("P-256");
        X9ECPoint other = new X9ECPoint(p256.getG().twice(), false);
        var key = new org.bouncycastle.asn1.sec.ECPrivateKey(
                256, BigInteger.TEN, new X9ECParameters(p256.getCurve(), other, p256.getN(), p256.getH()));

        refuse(pem("EC PRIVATE KEY", key.getEncoded()), null, "custom parameters");
    }

    @Test
    void read_endlessKeyDerivation_isRefusedBeforeThePassphrase() throws Exception {
        var parameters = new PBES2Parameters(
                new KeyDerivationFunc(
                        PKCSObjectIdentifiers.id_PBKDF2, new PBKDF2Params(new byte[8], Integer.MAX_VALUE)),
                new EncryptionScheme(NISTObjectIdentifiers.id_aes128_CBC, new DEROctetString(new byte[16])));
        var info = new EncryptedPrivateKeyInfo(
                new AlgorithmIdentifier(PKCSObjectIdentifiers.id_PBES2, parameters), new byte[32]);

        refuse(pem("ENCRYPTED PRIVATE KEY", info.getEncoded()), null, "cost");
    }

    @Test
    void read_anyOneByteChanged_givesTheKeyOrAnErrorWithoutTheSecret() throws Exception {
        KeyPair pair = Samples.pair(Curve.P256);
        String secret = HexFormat.of().formatHex(secret(pair, Curve.P256));
        Random random = new Random(1);
        for (byte[] file : List.of(pair.getPrivate().getEncoded(), bytes(jwk(pair, secret(pair, Curve.P256))))) {
            for (int i = 0; i < file.length; i++) {
                byte[] altered = file.clone();
                altered[i] ^= (byte) (1 + random.nextInt(255));
                try {
                    assertKey(pair, altered, null);
                } catch (SigningException e) {
                    assertEquals(BAD_INPUT, e.code());
                    assertFalse(e.getMessage().contains(secret.substring(0, 8)));
                }
                byte[] cut = Arrays.copyOf(file, i / 2);
                error(BAD_INPUT, () -> read(cut, null));
            }
        }
    }

    @Test
    void toSplit_otherCurveOrClosed_isRefused() {
        WholeKey key = read(bytes(Samples.XPRV), null);

        error(BAD_INPUT, () -> key.toSplit(KeySpec.of(Curve.P256), new SecureRandom()), "secp256k1");
        key.close();
        assertThrows(IllegalStateException.class, () -> key.toSplit(KeySpec.of(Curve.SECP256K1), new SecureRandom()));
    }

    private static WholeKey read(byte[] file, Curve curve) {
        return WholeKey.read(file, curve, () -> fail("asked for a passphrase"));
    }

    private static void assertKey(KeyPair pair, byte[] file, Curve curve) {
        assertArrayEquals(
                pair.getPublic().getEncoded(), read(file, curve).verifyingKey().encode(KeyFormat.DER));
    }

    private static void refuse(String text, Curve curve, String words) {
        error(BAD_INPUT, () -> read(bytes(text), curve), words);
    }

    private static byte[] secret(KeyPair pair, Curve curve) throws Exception {
        if (pair.getPrivate() instanceof ECPrivateKey key) {
            BigInteger order = ECNamedCurveTable.getByName(curve.name()).getN();
            return BigIntegers.asUnsignedByteArray(BigIntegers.getUnsignedByteLength(order), key.getS());
        }
        PrivateKeyInfo info = PrivateKeyInfo.getInstance(pair.getPrivate().getEncoded());
        return ASN1OctetString.getInstance(info.parsePrivateKey()).getOctets();
    }

    private static String jwk(KeyPair pair, byte[] secret) {
        String open = new String(VerifyingKey.of(pair.getPublic()).encode(KeyFormat.JWK), US_ASCII);
        String d = Base64.getUrlEncoder().withoutPadding().encodeToString(secret);
        return open.replace("{", "{\n  \"d\" : \"" + d + "\",\n  ");
    }
}
