package dev.halfkey.common;

import dev.halfkey.ErrorCode;
import dev.halfkey.EthereumInput;
import dev.halfkey.SigningException;
import java.util.HexFormat;
import java.util.Locale;

/** What a file holds, for the option {@code --ethereum} of both commands. */
public enum EthereumFormat {
    TRANSACTION,
    MESSAGE,
    TYPED_DATA;

    /** Room for the longest input in hexadecimal or UTF-16. */
    public static final int MAX_FILE_BYTES = 2 << 20;

    /** Decodes a file's content. */
    public EthereumInput decode(byte[] content) {
        return switch (this) {
            case TRANSACTION -> EthereumInput.transaction(hexOrBinary(content));
            case MESSAGE -> EthereumInput.message(content);
            case TYPED_DATA -> EthereumInput.typedData(json(content));
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** No transaction in binary begins with a digit or a space. */
    private static byte[] hexOrBinary(byte[] content) {
        String text = Text.decode(content).replaceAll("\\s", "");
        if (!text.matches("[0-9a-fA-F](?s).*")) {
            return content;
        }
        String digits = text.replaceFirst("^0[xX]", "");
        if (digits.length() % 2 != 0 || !digits.chars().allMatch(HexFormat::isHexDigit)) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "The transaction is not hexadecimal, or its length is odd. Give two digits for each byte.");
        }
        return HexFormat.of().parseHex(digits);
    }

    /** A file in an unknown encoding would be signed with other text than its author wrote. */
    private static String json(byte[] content) {
        String text = Text.decode(content);
        if (text.indexOf('\ufffd') >= 0) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "The typed data has bytes that are not UTF-8, or the mark that replaces such bytes."
                            + " Save it as UTF-8.");
        }
        return text;
    }
}
