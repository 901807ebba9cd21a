package dev.halfkey.client.internal.format;

import dev.halfkey.Curve;
import dev.halfkey.SigningException;
import dev.halfkey.internal.ethereum.Keccak;
import dev.halfkey.shaded.jackson.jr.ob.JSON;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.bouncycastle.crypto.StreamCipher;
import org.bouncycastle.crypto.engines.AESEngine;
import org.bouncycastle.crypto.generators.SCrypt;
import org.bouncycastle.crypto.modes.SICBlockCipher;
import org.bouncycastle.crypto.params.KeyParameter;
import org.bouncycastle.crypto.params.ParametersWithIV;
import org.bouncycastle.crypto.util.DigestFactory;
import org.bouncycastle.util.Arrays;
import org.bouncycastle.util.Strings;

/** Opens the encrypted key files of Ethereum's wallets: Web3 Secret Storage, version 3. */
final class EthereumKeystore {
    /** The derived key is an AES key, and then as many bytes for the checksum. */
    private static final int AES_KEY_BYTES = 16;

    private static final int DERIVED_BYTES = 2 * AES_KEY_BYTES;
    private static final int VERSION = 3;

    /** RFC 7914, section 2: N is below 2^(16 r), which matters only where r is 1. */
    private static final int SCRYPT_LIMIT_OF_ONE_BLOCK = 1 << 16;

    private EthereumKeystore() {}

    static boolean resembles(String text) {
        return text.contains("\"kdf\"");
    }

    static SecretKey open(String json, Supplier<char[]> passphrase) throws IOException {
        Map<?, ?> file = JSON.std.mapFrom(json);
        Map<?, ?> crypto = member(file, file.containsKey("Crypto") ? "Crypto" : "crypto", Map.class);
        if (!Integer.valueOf(VERSION).equals(file.get("version")) || !"aes-128-ctr".equals(crypto.get("cipher"))) {
            throw unsupported("is not of version 3 with aes-128-ctr");
        }
        UnaryOperator<byte[]> derivation =
                derivation(member(crypto, "kdf", String.class), member(crypto, "kdfparams", Map.class));
        byte[] encrypted = hex(crypto, "ciphertext");
        byte[] mac = hex(crypto, "mac");
        byte[] iv = hex(member(crypto, "cipherparams", Map.class), "iv");
        byte[] derived = Decryption.with(passphrase, chars -> {
            byte[] key = derivation.apply(Strings.toUTF8ByteArray(chars));
            byte[] checked = Arrays.concatenate(Arrays.copyOfRange(key, AES_KEY_BYTES, DERIVED_BYTES), encrypted);
            if (!MessageDigest.isEqual(mac, Keccak.of(checked))) {
                throw Refusals.wrongPassphrase();
            }
            return key;
        });
        StreamCipher aes = SICBlockCipher.newInstance(AESEngine.newInstance());
        aes.init(false, new ParametersWithIV(new KeyParameter(derived, 0, AES_KEY_BYTES), iv));
        Arrays.clear(derived);
        byte[] secret = new byte[encrypted.length];
        aes.processBytes(encrypted, 0, encrypted.length, secret, 0);
        SecretKey key = SecretKey.of(Curve.SECP256K1, secret);
        // The checksum leaves out the IV, so only the address shows damage to it.
        if (file.get("address") instanceof String stated
                && !Ethereum.address(key.publicKey().point()).equalsIgnoreCase(stated.replaceFirst("^(0x)?", "0x"))) {
            throw Refusals.bad("The key does not match the address in its keystore. Export it again.");
        }
        return key;
    }

    private static UnaryOperator<byte[]> derivation(String function, Map<?, ?> parameters) {
        byte[] salt = hex(parameters, "salt");
        if (function.equals("scrypt")) {
            int n = cost(parameters, "n", Decryption.MAX_SCRYPT_BLOCKS);
            int r = cost(parameters, "r", Decryption.MAX_SCRYPT_BLOCKS / n);
            int p = cost(parameters, "p", Decryption.MAX_SCRYPT_BLOCKS / n / r);
            if (r == 1 && n >= SCRYPT_LIMIT_OF_ONE_BLOCK) {
                throw unsupported("has scrypt parameters that RFC 7914 forbids");
            }
            return secret -> SCrypt.generate(secret, salt, n, r, p, DERIVED_BYTES);
        }
        if (!function.equals("pbkdf2") || !"hmac-sha256".equals(parameters.get("prf"))) {
            throw unsupported("uses neither scrypt nor PBKDF2 with SHA-256");
        }
        int iterations = cost(parameters, "c", Decryption.MAX_ITERATIONS);
        return secret -> Decryption.pbkdf2(DigestFactory.createSHA256(), secret, salt, iterations, DERIVED_BYTES)
                .getKey();
    }

    private static int cost(Map<?, ?> parameters, String name, long most) {
        if (!(parameters.get(name) instanceof Integer cost) || cost <= 0 || cost > most) {
            throw unsupported("has a key derivation whose cost is out of range");
        }
        return cost;
    }

    private static byte[] hex(Map<?, ?> object, String name) {
        return HexFormat.of().parseHex(member(object, name, String.class).replaceFirst("^0x", ""));
    }

    private static <T> T member(Map<?, ?> object, String name, Class<T> type) {
        Object value = object.get(name);
        if (!type.isInstance(value)) {
            throw unsupported("lacks its '" + name + "'");
        }
        return type.cast(value);
    }

    private static SigningException unsupported(String fault) {
        return Refusals.bad("This Ethereum keystore " + fault + ". Have its wallet export the key in hex.");
    }
}
