package dev.halfkey.client.internal.format;

import dev.halfkey.Hash;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Optional;
import org.bouncycastle.util.BigIntegers;

/** The text form of Bitcoin, which ends in a checksum, and of Solana, which does not. */
final class Base58 {
    private static final String ALPHABET = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
    private static final BigInteger BASE = BigInteger.valueOf(ALPHABET.length());
    private static final int CHECKSUM_BYTES = 4;

    /** The length of an extended key, which is the longest form. Decoding takes quadratic time. */
    private static final int MAX_DIGITS = 111;

    private Base58() {}

    /** Encodes a payload that does not start with a zero byte. */
    static String encodeChecked(byte[] payload) {
        StringBuilder digits = new StringBuilder();
        for (BigInteger rest = new BigInteger(1, withChecksum(payload)); rest.signum() > 0; rest = rest.divide(BASE)) {
            digits.append(ALPHABET.charAt(rest.mod(BASE).intValue()));
        }
        return digits.reverse().toString();
    }

    /** Returns the bytes, if the text is base58 for exactly that many. */
    static Optional<byte[]> decode(String text, int length) {
        return decode(text).filter(bytes -> bytes.length == length);
    }

    /** Returns the payload, if its checksum is right. */
    static Optional<byte[]> decodeChecked(String text) {
        return decode(text).flatMap(bytes -> {
            byte[] payload = Arrays.copyOf(bytes, Math.max(0, bytes.length - CHECKSUM_BYTES));
            return MessageDigest.isEqual(bytes, withChecksum(payload)) ? Optional.of(payload) : Optional.empty();
        });
    }

    private static Optional<byte[]> decode(String text) {
        if (text.length() > MAX_DIGITS) {
            return Optional.empty();
        }
        BigInteger number = BigInteger.ZERO;
        int leadingZeros = 0;
        for (int place = 0; place < text.length(); place++) {
            int digit = ALPHABET.indexOf(text.charAt(place));
            if (digit < 0) {
                return Optional.empty();
            }
            number = number.multiply(BASE).add(BigInteger.valueOf(digit));
            leadingZeros += number.signum() == 0 ? 1 : 0;
        }
        int length = leadingZeros + (number.bitLength() + Byte.SIZE - 1) / Byte.SIZE;
        return Optional.of(number.signum() == 0 ? new byte[length] : BigIntegers.asUnsignedByteArray(length, number));
    }

    private static byte[] withChecksum(byte[] payload) {
        MessageDigest sha256 = Hash.SHA256.newDigest();
        byte[] all = Arrays.copyOf(payload, payload.length + CHECKSUM_BYTES);
        System.arraycopy(sha256.digest(sha256.digest(payload)), 0, all, payload.length, CHECKSUM_BYTES);
        return all;
    }
}
