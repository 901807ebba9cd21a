package dev.halfkey.common;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.halfkey.ErrorCode;
import dev.halfkey.testing.Expect;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PassphraseTest {
    private static final Passphrase FROM_FILE = new Passphrase("Passphrase", "--file", "name", "VARIABLE");
    private static final Passphrase WITHOUT_FILE = new Passphrase("Passphrase", "--file", null, "VARIABLE");

    private record Given(byte[] content, String value, Iterator<String> typed) implements Passphrase.Inputs {
        @Override
        public InputStream open(String file) {
            return new ByteArrayInputStream(content);
        }

        @Override
        public String variable(String name) {
            return value;
        }

        @Override
        public char[] ask(String question) {
            return typed.hasNext() ? typed.next().toCharArray() : null;
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
    void file_withAByteOrderMark_givesItsFirstLine(String charset) throws IOException {
        assertEquals(" gr\u00fcn ", read("\ufeff gr\u00fcn \r\nsecond".getBytes(charset)));
    }

    @Test
    void file_thatCannotBeDecodedOrIsEmpty_isRefused() {
        Expect.error(ErrorCode.BAD_INPUT, () -> read("gr\u00fcn".getBytes(ISO_8859_1)), "UTF-8");
        Expect.error(ErrorCode.BAD_INPUT, () -> read("\nsecond".getBytes(UTF_8)), "empty");
        Expect.error(ErrorCode.BAD_INPUT, () -> read(new byte[(1 << 20) + 1]), "1 MiB");
        assertEquals("a\ufffd", read("a\ufffd".getBytes(UTF_8)));
    }

    @Test
    void variable_thatTheLocaleGarbled_isRefused() {
        Expect.error(ErrorCode.BAD_INPUT, () -> WITHOUT_FILE.read(new Given(null, "gr\ufffdn", null)), "LC_ALL");
    }

    @Test
    void choose_atAPrompt_needsTheSameAnswerTwice() {
        assertEquals("one", new String(choose("one", "one")));
        Expect.error(ErrorCode.BAD_INPUT, () -> choose("one", "two"), "differ");
        Expect.error(ErrorCode.BAD_INPUT, () -> choose(""), "empty");
        Expect.error(ErrorCode.BAD_INPUT, () -> choose(), "no terminal", "VARIABLE", "--file");
    }

    @Test
    void lend_wipesAfterUse() {
        char[] passphrase = {'a', 'b'};

        assertEquals("ab", Passphrase.lend(passphrase, String::new));

        assertArrayEquals(new char[2], passphrase);
    }

    private static String read(byte[] file) {
        return new String(FROM_FILE.read(new Given(file, "ignored", null)));
    }

    private static char[] choose(String... typed) {
        return WITHOUT_FILE.choose(new Given(null, null, List.of(typed).iterator()));
    }
}
