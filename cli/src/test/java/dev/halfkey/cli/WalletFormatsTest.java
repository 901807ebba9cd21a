package dev.halfkey.cli;

import static dev.halfkey.ErrorCode.BAD_INPUT;
import static dev.halfkey.ErrorCode.WRONG_PASSPHRASE;
import static dev.halfkey.testing.Expect.error;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.bouncycastle.util.Arrays.concatenate;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.halfkey.cli.testing.Cli;
import dev.halfkey.client.KeyFormat;
import dev.halfkey.client.VerifyingKey;
import dev.halfkey.client.WholeKey;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import javax.crypto.Cipher;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.crypto.generators.SCrypt;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.web3j.crypto.ECKeyPair;
import org.web3j.crypto.Hash;
import org.web3j.crypto.Keys;
import org.web3j.crypto.Sign;
import org.web3j.utils.Numeric;

/** Keys and signatures that web3j made in the forms of Ethereum and Bitcoin. */
class WalletFormatsTest {
    private static final HexFormat HEX = HexFormat.of();
    private static final String SECRET = "46".repeat(32);
    private static final ECKeyPair PAIR = ECKeyPair.create(HEX.parseHex(SECRET));
    private static final String POINT = Numeric.toHexStringNoPrefixZeroPadded(PAIR.getPublicKey(), 128);
    private static final VerifyingKey KEY = VerifyingKey.read(POINT.getBytes(UTF_8), null);
    private static final String TEXT = "pay 5 to Carol. ".repeat(20);

    private Cli cli;

    @BeforeEach
    void writeFiles(@TempDir Path folder) throws Exception {
        cli = Cli.fresh(folder);
        cli.write("key", POINT);
        cli.write("message", TEXT);
        cli.write("other", "pay 6 to Carol");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 100, 137, 11155111})
    void verify_vWithAChainId_passes(long chain) {
        byte[] digest = Hash.sha3(TEXT.getBytes(UTF_8));
        Sign.SignatureData signed = Sign.signMessage(digest, PAIR, false);
        int parity = signed.getV()[0] - 27;
        byte[] both = concatenate(signed.getR(), signed.getS());

        String right = "0x" + HEX.formatHex(concatenate(both, v(chain, parity)));
        assertEquals(
                "Verified OK",
                verify("--digest " + HEX.formatHex(digest), right).ok());
        assertFalse(KEY.verifyDigest(digest, concatenate(both, v(chain, 1 - parity))));
        assertFalse(KEY.verifyDigest(new byte[32], concatenate(both, v(chain, parity))));
    }

    @ParameterizedTest
    @ValueSource(ints = {27, 31, 35, 39})
    void verify_bitcoinMessage_namesTheFormAndPassesOnItsDigest(int header) {
        byte[] framed = concatenate(
                "\030Bitcoin Signed Message:\n".getBytes(UTF_8), HEX.parseHex("fd4001"), TEXT.getBytes(UTF_8));
        byte[] digest = Hash.sha256(Hash.sha256(framed));
        Sign.SignatureData signed = Sign.signMessage(digest, PAIR, false);
        byte[] signature =
                concatenate(new byte[] {(byte) (header + signed.getV()[0] - 27)}, signed.getR(), signed.getS());
        String base64 = Base64.getEncoder().encodeToString(signature);

        verify("./message", base64).failed(1, "Bitcoin", HEX.formatHex(digest));
        assertFalse(KEY.verify(TEXT.getBytes(UTF_8), signature));
        verify("./other", base64).failed(1, "does not verify");
        assertEquals(
                "Verified OK",
                verify("--digest " + HEX.formatHex(digest), base64).ok());
        signature[0] = (byte) (header + 28 - signed.getV()[0]);
        assertFalse(KEY.verifyDigest(digest, signature), "the other recovery id");
    }

    @Test
    void verify_ethereumMessage_namesTheForm() {
        Sign.SignatureData signed = Sign.signPrefixedMessage(TEXT.getBytes(UTF_8), PAIR);
        String signature = HEX.formatHex(concatenate(signed.getR(), signed.getS(), signed.getV()));
        String digest = HEX.formatHex(Sign.getEthereumMessageHash(TEXT.getBytes(UTF_8)));

        verify("./message", signature).failed(1, "Ethereum", digest);
        verify("./other", signature).failed(1, "does not verify");
    }

    @Test
    void read_ethereumKeystore_givesItsKey() throws Exception {
        String scrypt = keystore(
                "scrypt",
                "\"n\":16,\"r\":8,\"p\":1",
                SCrypt.generate("secret".getBytes(UTF_8), new byte[16], 16, 8, 1, 32));
        String pbkdf2 = keystore(
                "pbkdf2",
                "\"c\":8,\"prf\":\"hmac-sha256\"",
                SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                        .generateSecret(new PBEKeySpec("secret".toCharArray(), new byte[16], 8, 256))
                        .getEncoded());

        for (String text : List.of(scrypt, scrypt.replace("\"crypto\"", "\"Crypto\""), pbkdf2)) {
            assertEquals(
                    Keys.toChecksumAddress(Keys.getAddress(PAIR)),
                    new String(read(text, "secret").encode(KeyFormat.ETHEREUM), UTF_8));
            error(WRONG_PASSPHRASE, () -> read(text, "other"));
        }
        error(BAD_INPUT, () -> read(scrypt.replace(Keys.getAddress(PAIR), "ab".repeat(20)), "secret"), "address");
        error(BAD_INPUT, () -> read(scrypt.replace("\"n\":16", "\"n\":1073741824"), "secret"), "cost");
        error(BAD_INPUT, () -> read(scrypt.replace("\"version\":3", "\"version\":4"), "secret"), "version 3");
        error(BAD_INPUT, () -> VerifyingKey.read(scrypt.getBytes(UTF_8), null), "a private key");
    }

    @Test
    void import_hexWithoutACurve_namesTheOptionOnlyInTheCommand() {
        cli.run("import k -", SECRET).failed(2, "which curve", "--curve");
        assertFalse(error(BAD_INPUT, () -> read(SECRET, ""), "which curve")
                .getMessage()
                .contains("--"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"K", "ed25519:5", "AAAA+="})
    void import_keyInPlaceOfAFileName_isNotRepeated(String marks) {
        String key = marks.endsWith("=") ? "x".repeat(50) + marks : marks + "x".repeat(51);

        Cli.Result result = cli.run("import k " + key);

        result.failed(2, "not a file name");
        assertFalse(result.errors().contains("xxxx"));
    }

    private Cli.Result verify(String what, String signature) {
        return cli.run("verify --pubkey ./key --signature - " + what, signature);
    }

    private static VerifyingKey read(String text, String passphrase) {
        return WholeKey.read(text.getBytes(UTF_8), null, passphrase::toCharArray)
                .verifyingKey();
    }

    private static byte[] v(long chain, int parity) {
        return Numeric.hexStringToByteArray(
                BigInteger.valueOf(35 + 2 * chain + parity).toString(16));
    }

    private static String keystore(String function, String cost, byte[] key) throws Exception {
        Cipher aes = Cipher.getInstance("AES/CTR/NoPadding");
        aes.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, 0, 16, "AES"), new IvParameterSpec(new byte[16]));
        String encrypted = HEX.formatHex(aes.doFinal(HEX.parseHex(SECRET)));
        String mac = HEX.formatHex(Hash.sha3(HEX.parseHex(HEX.formatHex(key, 16, 32) + encrypted)));
        return """
                {"version":3, "address":"%4$s", "crypto":{
                  "cipher":"aes-128-ctr", "cipherparams":{"iv":"%1$s"}, "ciphertext":"%2$s", "mac":"%3$s",
                  "kdf":"%5$s", "kdfparams":{%6$s, "dklen":32, "salt":"%1$s"}}}
                """.formatted("00".repeat(16), encrypted, mac, Keys.getAddress(PAIR), function, cost);
    }
}
