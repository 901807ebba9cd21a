package dev.halfkey.client;

import static dev.halfkey.ErrorCode.BAD_INPUT;
import static dev.halfkey.ErrorCode.WRONG_PASSPHRASE;
import static dev.halfkey.client.Samples.base58;
import static dev.halfkey.client.Samples.base58Check;
import static dev.halfkey.client.Samples.bytes;
import static dev.halfkey.client.Samples.pem;
import static dev.halfkey.testing.Expect.error;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.bouncycastle.util.Arrays.concatenate;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.fail;

import dev.halfkey.Curve;
import dev.halfkey.testing.Programs;
import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyPair;
import java.security.KeyStore;
import java.security.interfaces.EdECPrivateKey;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.asn1.x9.ECNamedCurveTable;
import org.bouncycastle.crypto.generators.BCrypt;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Private keys as wallets, PuTTYgen, secret stores and JSON writers save them. */
class SavedKeysTest {
    private static final HexFormat HEX = HexFormat.of();

    @TempDir
    Path folder;

    private KeyPair pair;
    private byte[] seed;
    private byte[] point;

    @BeforeEach
    void createEd25519Key() throws Exception {
        pair = Samples.fixedEd25519Pair();
        seed = ((EdECPrivateKey) pair.getPrivate()).getBytes().orElseThrow();
        point = Arrays.copyOfRange(pair.getPublic().getEncoded(), 12, 44);
    }

    @ParameterizedTest
    @CsvSource({"11,''", "16,''", "11,secret", "16,secret"})
    @Tag("heavy")
    void read_paddedAsPuttygenDoes_givesTheKeyThatSshKeygenPrints(int padding, String passphrase) throws Exception {
        byte[] blob = fields(bytes("ssh-ed25519"), point);
        byte[] secret =
                concatenate(new byte[8], blob, fields(concatenate(seed, point), bytes("c".repeat(29 - padding))));
        for (byte next = 1; next <= padding; next++) {
            secret = concatenate(secret, new byte[] {next});
        }
        byte[] header = fields(bytes("none"), bytes("none"), new byte[0]);
        if (!passphrase.isEmpty()) {
            byte[] key = BCrypt.pbkdfGenerate(bytes(passphrase), new byte[16], 1, 48);
            Cipher aes = Cipher.getInstance("AES/CTR/NoPadding");
            aes.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, 0, 32, "AES"), new IvParameterSpec(key, 32, 16));
            secret = aes.doFinal(secret);
            header = fields(bytes("aes256-ctr"), bytes("bcrypt"), concatenate(fields(new byte[16]), number(1)));
        }
        String file = pem(
                "OPENSSH PRIVATE KEY", concatenate(bytes("openssh-key-v1\0"), header, number(1), fields(blob, secret)));
        Files.setPosixFilePermissions(
                Files.writeString(folder.resolve("id"), file), PosixFilePermissions.fromString("rw-------"));
        String line = Programs.run(folder, Map.of(), List.of("ssh-keygen", "-y", "-P", passphrase, "-f", "id"))
                .succeeded();

        VerifyingKey key =
                WholeKey.read(bytes(file), null, passphrase::toCharArray).verifyingKey();

        assertEquals(line.substring(0, line.lastIndexOf(' ')), new String(key.encode(KeyFormat.SSH), US_ASCII));
    }

    @Test
    @Tag("heavy")
    void read_openSshKeyUnderTripleDes_namesTheCipher() throws Exception {
        Programs.run(folder, "ssh-keygen -t ed25519 -a 1 -Z 3des-cbc -N secret -f id")
                .succeeded();

        refuse(Files.readString(folder.resolve("id")), null, "3des-cbc", "ssh-keygen -p");
    }

    @ParameterizedTest
    @CsvSource({"80,01,''", "80,'',''", "ef,01,''", "ef,'',''", "80,01,p2wpkh:"})
    void read_wif_givesItsKey(String network, String compressed, String prefix) {
        BigInteger secret = new BigInteger("46".repeat(32), 16);
        String wif = prefix + base58Check(HEX.parseHex(network + secret.toString(16) + compressed));

        Samples.savings(wif).forEach(file -> assertScalar(secret, Curve.SECP256K1, read(file, null)));
        refuse(wif.substring(0, wif.length() - 1) + (wif.endsWith("a") ? "b" : "a"), null, "WIF", "checksum");
        refuse(wif, Curve.P256, "on secp256k1");
    }

    @Test
    void read_solanaKeyPair_givesItsKey() {
        byte[] both = concatenate(seed, point);

        for (String text : List.of(base58(both), "ed25519:" + base58(both), numbers(both))) {
            Samples.savings(text).forEach(file -> assertKey(file, null));
            assertKey(bytes(text), Curve.ED25519);
        }
        assertEquals(
                pair.getPublic(), VerifyingKey.read(bytes(base58(point)), null).publicKey());
        both[0] ^= 1;
        refuse(base58(both), Curve.ED25519, "base58", "does not match");
        refuse(numbers(both), null, "does not match");
        refuse(numbers(both).replace("]", ", 256]"), null, "damaged");
    }

    @Test
    void read_base64ThatIsAlsoBase58_isReadAsBase64() {
        String text = "Aa" + "xy".repeat(43);

        assertScalar(new BigInteger(1, Base64.getDecoder().decode(text)), Curve.P521, read(bytes(text), Curve.P521));
    }

    @Test
    void read_textWrappedInBase64_givesItsKey() throws Exception {
        for (String text : List.of(pem("PRIVATE KEY", pair.getPrivate().getEncoded()), jwk(""))) {
            Samples.savings(Base64.getMimeEncoder().encodeToString(bytes(text))).forEach(file -> assertKey(file, null));
        }
        byte[] line = VerifyingKey.of(pair.getPublic()).encode(KeyFormat.SSH);
        assertEquals(
                pair.getPublic(),
                VerifyingKey.read(Base64.getEncoder().encode(line), null).publicKey());
    }

    @Test
    void read_oddNumberOfHexDigits_isWholeOnlyOnP521() {
        String digits = "1" + "46".repeat(65);

        assertScalar(new BigInteger(digits, 16), Curve.P521, read(bytes(digits), Curve.P521));
        refuse(digits, null, "which curve");
        refuse("0" + digits.substring(0, 130), Curve.P521, "131 hex digits", "132");
        refuse(digits.substring(0, 63), Curve.P256, "63 hex digits", "leading zeros");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0101010100000000", "0000000000000001"})
    void read_extendedKeyAtDepthZeroWithAParentOrIndex_isRefused(String place) {
        String middle = "00" + place + "11".repeat(32);
        byte[] generator = ECNamedCurveTable.getByName("secp256k1").getG().getEncoded(true);
        String xpub = base58Check(concatenate(HEX.parseHex("0488b21e" + middle), generator));

        refuse(base58Check(HEX.parseHex("0488ade4" + middle + "00" + "46".repeat(32))), null, "depth 0", "BIP-32");
        error(BAD_INPUT, () -> VerifyingKey.read(bytes(xpub), null), "depth 0");
    }

    @Test
    void read_jwkWithNestedOrEscapedMembers_givesItsKey() {
        String open = new String(VerifyingKey.of(pair.getPublic()).encode(KeyFormat.JWK), US_ASCII);
        for (String text : List.of(
                jwk("\"layout\": {\"x\": \"left\"}, "),
                jwk("\"key_ops\": [\"sign\"], \"history\": [{\"d\": \"today\"}], "),
                jwk("").replace("Ed25519", "\\u0045d25519"),
                "{\"publicKeyJwk\": " + open + ", \"privateKeyJwk\": " + jwk("") + "}")) {
            assertKey(bytes(text), null);
        }
    }

    @Test
    void read_jwkThatIsNotStrictJson_givesItsKey() {
        String jwk = jwk("");
        for (String text : List.of(
                "{\"keys\": [" + jwk + "]}",
                "const key = " + jwk + ";",
                "The key {new} of \"release\":\n" + jwk + "\nRegards",
                jwk.replace("}", ",}"),
                jwk.replace("}", ""),
                jwk.replaceAll("[{},]", "\n"),
                jwk.replace(", ", ", // a note\n"),
                jwk.replace(", ", ", \"ext\": True, "),
                jwk.replace(", ", ", \"file\": \"C:\\keys\", "))) {
            assertKey(bytes(text), null);
        }
        refuse("{\"keys\": [" + jwk + ", " + jwk + "]}", null, "several keys");
        refuse(jwk("\"d\": \"AQ\", "), null, "several keys");
    }

    @Test
    void read_jwkWhoseTypeDoesNotFitItsCurve_isRefused() throws Exception {
        byte[] p256 = VerifyingKey.of(Samples.pair(Curve.P256).getPublic()).encode(KeyFormat.JWK);
        String okp = new String(p256, US_ASCII).replace("\"EC\"", "\"OKP\"");

        refuse(jwk("").replace("\"OKP\"", "\"EC\""), null, "kty", "Ed25519");
        error(BAD_INPUT, () -> VerifyingKey.read(bytes(okp), null), "kty", "P-256");
    }

    @Test
    void read_formThatIsNotRead_isNamedWithItsConversion() throws Exception {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        ByteArrayOutputStream jks = new ByteArrayOutputStream();
        store.store(jks, "changeit".toCharArray());

        error(BAD_INPUT, () -> read(jks.toByteArray(), null), "Java key store", "keytool");
        error(BAD_INPUT, () -> read(HEX.parseHex("9f".repeat(32)), Curve.P256), "raw bytes", "xxd");
        refuse("wheel ".repeat(8) + "able ".repeat(4), Curve.P256, "recovery phrase", "xprv");
        refuse(base58Check(HEX.parseHex("0142c0" + "46".repeat(36))), null, "BIP-38", "WIF");
        refuse(
                "-----BEGIN PGP PRIVATE KEY BLOCK-----\n\nAAAA\n=AAAA\n-----END PGP PRIVATE KEY BLOCK-----",
                null,
                "PGP");
        refuse("---- BEGIN SSH2 PUBLIC KEY ----\nAAAA\n---- END SSH2 PUBLIC KEY ----", null, "ssh-keygen -i");
    }

    @ParameterizedTest
    @CsvSource({"Gr\u00fcn-key,Gru\u0308n-key", "Gru\u0308n-key,Gr\u00fcn-key"})
    @Tag("heavy")
    void read_passphraseInTheOtherUnicodeForm_opens(String chosen, String typed) throws Exception {
        Files.writeString(folder.resolve("pass"), chosen);
        Files.writeString(
                folder.resolve("in"), pem("PRIVATE KEY", pair.getPrivate().getEncoded()));
        Programs.run(folder, "openssl pkcs8 -topk8 -in in -out out -passout file:pass")
                .succeeded();
        byte[] file = Files.readAllBytes(folder.resolve("out"));

        assertEquals(
                pair.getPublic(),
                WholeKey.read(file, null, typed::toCharArray).verifyingKey().publicKey());
        error(WRONG_PASSPHRASE, () -> WholeKey.read(file, null, (chosen + " ")::toCharArray), "a space");
        assertFalse(error(WRONG_PASSPHRASE, () -> WholeKey.read(file, null, "an other"::toCharArray))
                .getMessage()
                .contains("a space"));
    }

    private String jwk(String more) {
        Base64.Encoder url = Base64.getUrlEncoder().withoutPadding();
        return "{" + more + "\"kty\": \"OKP\", \"crv\": \"Ed25519\", \"x\": \"" + url.encodeToString(point)
                + "\", \"d\": \"" + url.encodeToString(seed) + "\"}";
    }

    private void assertKey(byte[] file, Curve curve) {
        assertEquals(pair.getPublic(), read(file, curve).publicKey());
    }

    private static void assertScalar(BigInteger secret, Curve curve, VerifyingKey key) {
        byte[] expected = ECNamedCurveTable.getByName(curve.name())
                .getG()
                .multiply(secret)
                .getEncoded(true);
        assertArrayEquals(bytes(HEX.formatHex(expected)), key.encode(KeyFormat.HEX));
    }

    private static VerifyingKey read(byte[] file, Curve curve) {
        return WholeKey.read(file, curve, () -> fail("asked for a passphrase")).verifyingKey();
    }

    private static void refuse(String text, Curve curve, String... words) {
        error(BAD_INPUT, () -> read(bytes(text), curve), words);
    }

    private static String numbers(byte[] bytes) {
        return IntStream.range(0, bytes.length)
                .mapToObj(i -> bytes[i] & 0xff)
                .toList()
                .toString();
    }

    private static byte[] fields(byte[]... fields) {
        return concatenate(Arrays.stream(fields)
                .map(field -> concatenate(number(field.length), field))
                .toArray(byte[][]::new));
    }

    private static byte[] number(int value) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(value).array();
    }
}
