package dev.halfkey.common;

import dev.halfkey.shaded.commons.io.ByteOrderMark;
import dev.halfkey.shaded.commons.io.input.BOMInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;

/** Text as it comes from files and goes to terminals. */
public final class Text {
    private Text() {}

    /** Decodes UTF-8, or the encoding that a byte-order mark names. Bytes that are not valid become U+FFFD. */
    public static String decode(byte[] content) {
        try (BOMInputStream in = BOMInputStream.builder()
                .setByteArray(content)
                .setByteOrderMarks(
                        ByteOrderMark.UTF_8,
                        ByteOrderMark.UTF_16LE,
                        ByteOrderMark.UTF_16BE,
                        ByteOrderMark.UTF_32LE,
                        ByteOrderMark.UTF_32BE)
                .get()) {
            String charset = Objects.requireNonNullElse(in.getBOMCharsetName(), "UTF-8");
            return new String(in.readAllBytes(), charset);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Replaces the characters with which a name or an argument could forge a line or drive a terminal. */
    public static String printable(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}]", "?");
    }
}
