package dev.halfkey.client.internal.format;

import dev.halfkey.Curve;
import dev.halfkey.client.internal.format.KeyFile.Kind;
import dev.halfkey.client.internal.format.KeyFile.Part;
import dev.halfkey.shaded.jackson.jr.ob.JSON;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The one-line forms in which wallets export a key. */
final class WalletKeys {
    /** An Ed25519 seed, and then its public key. */
    static final int PAIR_BYTES = 2 * SecretKey.SEED_BYTES;

    /** Bitcoin's wallet import format, on its main or test network. Electrum puts the type of address before it. */
    private static final Pattern WIF = Pattern.compile("(?:p2[a-z2-]+:)?([59KLc][0-9A-Za-z]{49,52})");

    private static final int WIF_MAIN = 0x80;
    private static final int WIF_TEST = 0xef;
    private static final int WIF_KEY_END = 33;

    private WalletKeys() {}

    /** Reads an extended key, a WIF key or a Solana key pair in base58, if the value is one. */
    static Optional<Part> base58(String value) {
        if (ExtendedKey.resembles(value)) {
            return Optional.of(new Part(Kind.EXTENDED, checked(value, "extended key")));
        }
        Matcher wif = WIF.matcher(value);
        if (wif.matches() && !TextEncodings.isHex(value)) {
            return Optional.of(new Part(Kind.WIF, wifSecret(checked(wif.group(1), "WIF key"))));
        }
        // The same text may be base64. Only halves that match show that it is not.
        return Base58.decode(value.replaceFirst("^ed25519:", ""), PAIR_BYTES)
                .filter(WalletKeys::halvesMatch)
                .map(pair -> new Part(Kind.ED25519_PAIR, pair));
    }

    /** Reads a JSON array of bytes, as {@code solana-keygen} writes it. */
    static Part array(String json) throws IOException {
        List<Object> numbers = JSON.std.listFrom(json);
        byte[] bytes = new byte[numbers.size()];
        for (int i = 0; i < bytes.length; i++) {
            if (!(numbers.get(i) instanceof Integer number) || number < Byte.MIN_VALUE || number > 0xff) {
                throw Refusals.damaged();
            }
            bytes[i] = number.byteValue();
        }
        return new Part(bytes.length == PAIR_BYTES ? Kind.ED25519_PAIR : Kind.BARE, bytes);
    }

    static SecretKey pair(byte[] bytes) {
        if (!halvesMatch(bytes)) {
            throw Refusals.mismatch();
        }
        return fromSeed(bytes);
    }

    private static boolean halvesMatch(byte[] pair) {
        SecretKey key = fromSeed(pair);
        key.scalar().wipe();
        return Arrays.equals(
                key.publicKey().point().encode(), Arrays.copyOfRange(pair, SecretKey.SEED_BYTES, PAIR_BYTES));
    }

    private static SecretKey fromSeed(byte[] pair) {
        return SecretKey.of(Curve.ED25519, Arrays.copyOf(pair, SecretKey.SEED_BYTES));
    }

    /** The payload is a network byte, the scalar, and a 1 if addresses use the compressed point. */
    private static byte[] wifSecret(byte[] payload) {
        int network = payload[0] & 0xff;
        boolean whole =
                payload.length == WIF_KEY_END || (payload.length == WIF_KEY_END + 1 && payload[WIF_KEY_END] == 1);
        if (!whole || (network != WIF_MAIN && network != WIF_TEST)) {
            throw Refusals.bad("This is not a WIF key of Bitcoin. Export the key in hex.");
        }
        return Arrays.copyOfRange(payload, 1, WIF_KEY_END);
    }

    private static byte[] checked(String text, String form) {
        return Base58.decodeChecked(text)
                .orElseThrow(() -> Refusals.bad(
                        "The " + form + " is incomplete or mistyped: its checksum is wrong. Copy it again."));
    }
}
