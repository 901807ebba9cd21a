package dev.halfkey.client.internal.format;

import dev.halfkey.common.Text;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Optional;

/** Bytes that were written down as text. */
final class TextEncodings {
    private TextEncodings() {}

    /** Decodes a file to text with plain spaces and line feeds. */
    static String decode(byte[] file) {
        return Text.decode(file)
                .replaceAll("[\\ufeff\\u200b]", "")
                .replaceAll("\\R", "\n")
                .replaceAll("\\h", " ");
    }

    /** Returns the one value that a text holds, without comment lines, quotes and white space. */
    static String value(String text) {
        return withoutComments(text).replaceAll("[\\s\"']", "");
    }

    static String withoutComments(String text) {
        return text.replaceAll("(?m)^ *#.*$", "");
    }

    /** Returns a value without the {@code 0x} and the colons that hex may have. */
    static String hexDigits(String value) {
        return value.replaceFirst("^0[xX]", "").replace(":", "");
    }

    static boolean isHex(String value) {
        return hexDigits(value).chars().allMatch(HexFormat::isHexDigit);
    }

    static boolean isOddHex(String value) {
        return isHex(value) && hexDigits(value).length() % 2 == 1;
    }

    /** Reads hex, in either case and with or without {@code 0x} and colons, or else either alphabet of base64. */
    static Optional<byte[]> binary(String value) {
        if (isHex(value)) {
            return isOddHex(value)
                    ? Optional.empty()
                    : Optional.of(HexFormat.of().parseHex(hexDigits(value)));
        }
        return base64(value);
    }

    static Optional<byte[]> base64(String value) {
        try {
            return Optional.of(
                    Base64.getDecoder().decode(value.replace('-', '+').replace('_', '/')));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }
}
