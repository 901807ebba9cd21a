package dev.halfkey.client.internal.format;

import dev.halfkey.Curve;
import dev.halfkey.Hash;
import dev.halfkey.internal.algorithm.EcdsaAlgorithm;
import dev.halfkey.internal.math.Point;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.HexFormat;
import org.bouncycastle.util.Arrays;

/**
 * Recognises the "signed messages" of Bitcoin (BIP-137) and Ethereum (EIP-191). Wallets sign them behind a prefix so
 * that they pass for nothing else. So they are named, and never accepted as a signature on the message itself.
 */
public final class WalletMessages {
    /** The longest message that is tried. */
    private static final int MAX_BYTES = 1 << 20;

    private static final int SIGNATURE_BYTES = 65;

    /** Bitcoin writes a length from this one up as this byte and two more, or as the next byte and four more. */
    private static final int TWO_BYTE_LENGTH = 0xfd;

    private WalletMessages() {}

    /** Refuses, by its name, a signature that is right for a wallet's form of the message. */
    public static void check(Point key, byte[] message, byte[] signatureFile) {
        if (key.group().curve() != Curve.SECP256K1 || message.length > MAX_BYTES) {
            return;
        }
        byte[] signature = SignatureFile.read(signatureFile, EcdsaAlgorithm.INSTANCE, key);
        if (signature.length == SIGNATURE_BYTES) {
            check("a Bitcoin", key, bitcoinDigest(message), signature);
            check("an Ethereum", key, ethereumDigest(message), signature);
        }
    }

    private static void check(String form, Point key, byte[] digest, byte[] signature) {
        if (EcdsaEncodings.recoverable(key, digest, signature)) {
            throw Refusals.bad("This is " + form + " signed message, which signs the text behind a prefix and with"
                    + " another hash. To accept that form, verify the digest "
                    + HexFormat.of().formatHex(digest) + ".");
        }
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
        return Ethereum.keccak(Arrays.concatenate(ascii("\031Ethereum Signed Message:\n" + message.length), message));
    }

    private static byte[] ascii(String text) {
        return text.getBytes(StandardCharsets.US_ASCII);
    }
}
