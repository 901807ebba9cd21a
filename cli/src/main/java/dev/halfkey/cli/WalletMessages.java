package dev.halfkey.cli;

import dev.halfkey.Curve;
import dev.halfkey.Hash;
import dev.halfkey.client.VerifyingKey;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Optional;
import org.bouncycastle.util.Arrays;

/**
 * Recognises the "signed messages" of Bitcoin (BIP-137) and Ethereum (EIP-191). Wallets sign them behind a prefix so
 * that they pass for nothing else. So they are named, and never accepted as a signature on the message itself.
 */
final class WalletMessages {
    /** Bitcoin writes a length from this one up as this byte and two more, or as the next byte and four more. */
    private static final int TWO_BYTE_LENGTH = 0xfd;

    private WalletMessages() {}

    /** Returns two sentences about a signature that is right for a wallet's form of the message. */
    static Optional<String> describe(VerifyingKey key, byte[] message, byte[] signature) {
        if (key.curve() != Curve.SECP256K1) {
            return Optional.empty();
        }
        return describe("a Bitcoin", key, bitcoinDigest(message), signature)
                .or(() -> describe("an Ethereum", key, ethereumDigest(message), signature));
    }

    private static Optional<String> describe(String form, VerifyingKey key, byte[] digest, byte[] signature) {
        if (!key.verifyDigest(digest, signature)) {
            return Optional.empty();
        }
        return Optional.of("It is " + form + " signed message, which signs the text behind a prefix and with another"
                + " hash. To accept that form, verify with --digest "
                + HexFormat.of().formatHex(digest) + ".");
    }

    private static byte[] bitcoinDigest(byte[] message) {
        ByteBuffer length = ByteBuffer.allocate(1 + Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        if (message.length < TWO_BYTE_LENGTH) {
            length.put((byte) message.length);
        } else if (message.length <= 0xffff) {
            length.put((byte) TWO_BYTE_LENGTH).putShort((short) message.length);
        } else {
            length.put((byte) (TWO_BYTE_LENGTH + 1)).putInt(message.length);
        }
        MessageDigest sha256 = Hash.SHA256.newDigest();
        sha256.update(ascii("\030Bitcoin Signed Message:\n"));
        sha256.update(length.flip());
        return sha256.digest(sha256.digest(message));
    }

    private static byte[] ethereumDigest(byte[] message) {
        return Hash.KECCAK256
                .newDigest()
                .digest(Arrays.concatenate(ascii("\031Ethereum Signed Message:\n" + message.length), message));
    }

    private static byte[] ascii(String text) {
        return text.getBytes(StandardCharsets.US_ASCII);
    }
}
