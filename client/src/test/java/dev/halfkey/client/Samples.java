package dev.halfkey.client;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.halfkey.Curve;
import dev.halfkey.Hash;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.Provider;
import java.security.SecureRandom;
import java.security.spec.ECGenParameterSpec;
import java.util.List;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.util.Arrays;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemObjectGenerator;
import org.bouncycastle.util.io.pem.PemWriter;

/** Keys from Bouncy Castle's provider, and the ways in which people save text. */
final class Samples {
    static final Provider BC = new BouncyCastleProvider();
    static final String CURVES = "dev.halfkey.Curve#values";

    /** BIP-32's first test vector: the keys at m/0H and m/0H/1. */
    static final String XPRV =
            "xprv9uHRZZhk6KAJC1avXpDAp4MDc3sQKNxDiPvvkX8Br5ngLNv1TxvUxt4cV1rGL5hj6KCesnDYUhd7oWgT11eZG7XnxHrnYeSvkzY7d2bhkJ7";

    static final String XPUB =
            "xpub68Gmy5EdvgibQVfPdqkBBCHxA5htiqg55crXYuXoQRKfDBFA1WEjWgP6LHhwBZeNK1VTsfTFUHCdrfp1bgwQ9xv5ski8PX9rL2dZXvgGDnw";
    static final String CHILD_XPUB =
            "xpub6ASuArnXKPbfEwhqN6e3mwBcDTgzisQN1wXN9BJcM47sSikHjJf3UFHKkNAWbWMiGj7Wf5uMash7SyYq527Hqck2AxYysAA7xmALppuCkwQ";

    private Samples() {}

    static KeyPair pair(Curve curve) throws GeneralSecurityException {
        return curve.isEcdsa() ? onCurve(curve.name()) : of("Ed25519");
    }

    /** Returns the same key from the JDK each time, since the length of its base58 form depends on its value. */
    static KeyPair fixedEd25519Pair() throws GeneralSecurityException {
        SecureRandom random = SecureRandom.getInstance("SHA1PRNG");
        random.setSeed(1);
        KeyPairGenerator generator = KeyPairGenerator.getInstance("Ed25519", "SunEC");
        generator.initialize(255, random);
        return generator.generateKeyPair();
    }

    static KeyPair onCurve(String name) throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC", BC);
        generator.initialize(new ECGenParameterSpec(name));
        return generator.generateKeyPair();
    }

    static KeyPair of(String algorithm) throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm, BC);
        if (algorithm.equals("RSA")) {
            generator.initialize(1024);
        }
        return generator.generateKeyPair();
    }

    static String pem(String label, byte[] der) throws IOException {
        return pem(new PemObject(label, der));
    }

    static String pem(PemObjectGenerator object) throws IOException {
        StringWriter text = new StringWriter();
        try (PemWriter writer = new PemWriter(text)) {
            writer.writeObject(object);
        }
        return text.toString();
    }

    static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    static String base58(byte[] bytes) {
        String alphabet = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
        BigInteger base = BigInteger.valueOf(58);
        StringBuilder digits = new StringBuilder();
        for (BigInteger rest = new BigInteger(1, bytes); rest.signum() > 0; rest = rest.divide(base)) {
            digits.append(alphabet.charAt(rest.mod(base).intValue()));
        }
        for (int i = 0; bytes[i] == 0; i++) {
            digits.append('1');
        }
        return digits.reverse().toString();
    }

    static String base58Check(byte[] payload) {
        MessageDigest sha256 = Hash.SHA256.newDigest();
        return base58(Arrays.concatenate(payload, Arrays.copyOf(sha256.digest(sha256.digest(payload)), 4)));
    }

    static List<byte[]> savings(String text) {
        return List.of(
                bytes(text),
                bytes(text.strip()),
                bytes("\n\n" + text + "\n\n"),
                bytes(text.replace("\n", "\r\n") + "\r\n"),
                bytes(text.replace('\n', '\r')),
                bytes(text.indent(4)),
                bytes(text.replace("\n", " \t\n")),
                bytes("# clé de test\n" + text),
                bytes("\ufeff" + text),
                ("\ufeff" + text + "\r\n").getBytes(UTF_16LE),
                ("\ufeff" + text).getBytes(UTF_16BE));
    }
}
