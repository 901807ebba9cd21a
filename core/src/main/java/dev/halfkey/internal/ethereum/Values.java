package dev.halfkey.internal.ethereum;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import java.util.HexFormat;

/** The sizes and the spelling that all kinds of input share. */
public final class Values {
    /** The longest transaction, message or JSON text that is decoded. */
    public static final int MAX_INPUT_BYTES = 256 << 10;

    static final int ADDRESS_BYTES = 20;
    static final int WORD_BYTES = 32;

    private Values() {}

    /** Refuses an input that is too long to decode. {@code what} is "transaction" or the like. */
    public static void checkSize(String what, int size) {
        if (size > MAX_INPUT_BYTES) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "The " + what + " is over the limit of 256 KiB for Ethereum input. Sign its digest instead.");
        }
    }

    static String hex(byte[] bytes) {
        return "0x" + HexFormat.of().formatHex(bytes);
    }
}
