package dev.halfkey.internal.ethereum;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import java.math.BigInteger;
import java.util.Arrays;

/**
 * Reads a sequence of RLP items, each in its one canonical form. It enters a list only when asked to, so the input
 * cannot choose the depth. Each method takes the name of what it reads, for the error.
 */
final class RlpReader {
    private static final int STRING = 0x80;
    private static final int LIST = 0xc0;

    /** A longer length does not fit in an item's first byte, and follows it. */
    private static final int MAX_SHORT_LENGTH = 55;

    private final byte[] bytes;
    private final int end;
    private int position;

    RlpReader(byte[] bytes, int start, int end) {
        this.bytes = bytes;
        this.position = start;
        this.end = end;
    }

    static SigningException malformed(String cause) {
        return new SigningException(
                ErrorCode.BAD_INPUT,
                "The transaction cannot be decoded: " + cause
                        + ". Give an unsigned legacy, EIP-2930 or EIP-1559 transaction, encoded as it is hashed.");
    }

    boolean hasMore() {
        return position < end;
    }

    RlpReader list(String name) {
        if (peek(name) < LIST) {
            throw malformed(name + " is not a list");
        }
        int length = header(name, LIST);
        position += length;
        return new RlpReader(bytes, position - length, position);
    }

    byte[] string(String name) {
        int first = peek(name);
        if (first >= LIST) {
            throw malformed(name + " is a list");
        }
        int length = first < STRING ? 1 : header(name, STRING);
        if (first >= STRING && length == 1 && peek(name) < STRING) {
            throw notCanonical(name);
        }
        position += length;
        return Arrays.copyOfRange(bytes, position - length, position);
    }

    BigInteger number(String name, int maxBytes) {
        byte[] digits = string(name);
        if (digits.length > maxBytes) {
            throw malformed(name + " has more than " + maxBytes * Byte.SIZE + " bits");
        }
        if (digits.length > 0 && digits[0] == 0) {
            throw malformed(name + " has a leading zero");
        }
        return new BigInteger(1, digits);
    }

    private int peek(String name) {
        if (!hasMore()) {
            throw malformed(name + " is missing");
        }
        return bytes[position] & 0xff;
    }

    /** Moves to an item's content, and returns its length. */
    private int header(String name, int base) {
        int length = (bytes[position++] & 0xff) - base;
        if (length <= MAX_SHORT_LENGTH) {
            return available(name, BigInteger.valueOf(length));
        }
        int digits = available(name, BigInteger.valueOf(length - MAX_SHORT_LENGTH));
        boolean padded = bytes[position] == 0;
        position += digits;
        int longLength = available(name, new BigInteger(1, bytes, position - digits, digits));
        if (padded || longLength <= MAX_SHORT_LENGTH) {
            throw notCanonical(name);
        }
        return longLength;
    }

    private int available(String name, BigInteger length) {
        if (length.compareTo(BigInteger.valueOf(end - position)) > 0) {
            throw malformed(name + " is cut short");
        }
        return length.intValue();
    }

    private static SigningException notCanonical(String name) {
        return malformed(name + " is not in RLP's shortest form");
    }
}
