package dev.halfkey.server.internal.admin;

import dev.halfkey.internal.math.Scalar;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import javax.crypto.Cipher;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.DERSequence;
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
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;

/** A recovered key under a passphrase, in forms that OpenSSL reads: PBKDF2 with HMAC-SHA-256, then AES-256-CBC. */
public final class KeyExport {
    /** The iterations of PBKDF2. */
    public static final int ITERATIONS = 600_000;

    private static final int KEY_BYTES = 32;
    private static final int IV_BYTES = 16;

    private KeyExport() {}

    /** Returns an ECDSA key as encrypted PKCS#8 (RFC 5958, RFC 8018), in PEM. */
    public static byte[] pkcs8(Scalar key, char[] passphrase, SecureRandom random) throws IOException {
        // RFC 5915's ECPrivateKey is built by hand, because Bouncy Castle's takes the secret as a BigInteger.
        // The version is a long, because older releases of Bouncy Castle have no constructor that takes an int.
        byte[] plaintext = new PrivateKeyInfo(
                        new AlgorithmIdentifier(
                                X9ObjectIdentifiers.id_ecPublicKey,
                                ECNamedCurveTable.getOID(key.group().curve().name())),
                        new DERSequence(new ASN1Encodable[] {new ASN1Integer(1L), new DEROctetString(key.encode())}))
                .getEncoded();
        byte[] salt = randomBytes(random, 16);
        byte[] iv = randomBytes(random, IV_BYTES);
        AlgorithmIdentifier prf = new AlgorithmIdentifier(PKCSObjectIdentifiers.id_hmacWithSHA256, DERNull.INSTANCE);
        PBES2Parameters parameters = new PBES2Parameters(
                new KeyDerivationFunc(PKCSObjectIdentifiers.id_PBKDF2, new PBKDF2Params(salt, ITERATIONS, prf)),
                new EncryptionScheme(NISTObjectIdentifiers.id_aes256_CBC, new DEROctetString(iv)));
        byte[] der = new EncryptedPrivateKeyInfo(
                        new AlgorithmIdentifier(PKCSObjectIdentifiers.id_PBES2, parameters),
                        encrypt(derive(passphrase, salt, KEY_BYTES), iv, plaintext))
                .getEncoded();
        String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
        return ("-----BEGIN ENCRYPTED PRIVATE KEY-----\n" + body + "\n-----END ENCRYPTED PRIVATE KEY-----\n")
                .getBytes(StandardCharsets.US_ASCII);
    }

    /** Returns an Ed25519 scalar, 32 bytes with the lowest first, in the container of {@code openssl enc -pbkdf2}. */
    public static byte[] rawScalar(Scalar key, char[] passphrase, SecureRandom random) {
        byte[] magic = "Salted__".getBytes(StandardCharsets.US_ASCII);
        byte[] salt = randomBytes(random, 8);
        byte[] derived = derive(passphrase, salt, KEY_BYTES + IV_BYTES);
        byte[] littleEndian = org.bouncycastle.util.Arrays.reverseInPlace(key.encode());
        byte[] ciphertext = encrypt(derived, Arrays.copyOfRange(derived, KEY_BYTES, derived.length), littleEndian);
        return ByteBuffer.allocate(magic.length + salt.length + ciphertext.length)
                .put(magic)
                .put(salt)
                .put(ciphertext)
                .array();
    }

    private static byte[] derive(char[] passphrase, byte[] salt, int length) {
        try {
            return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                    .generateSecret(new PBEKeySpec(passphrase, salt, ITERATIONS, Byte.SIZE * length))
                    .getEncoded();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Encrypts, and wipes the key and the plaintext. */
    private static byte[] encrypt(byte[] key, byte[] iv, byte[] plaintext) {
        try {
            Cipher cipher = Cipher.getInstance("AES/CBC/PKCS5Padding");
            cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, 0, KEY_BYTES, "AES"), new IvParameterSpec(iv));
            return cipher.doFinal(plaintext);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        } finally {
            Arrays.fill(key, (byte) 0);
            Arrays.fill(plaintext, (byte) 0);
        }
    }

    private static byte[] randomBytes(SecureRandom random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }
}
