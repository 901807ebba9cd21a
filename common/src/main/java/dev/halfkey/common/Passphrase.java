package dev.halfkey.common;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Where one passphrase comes from: the first line of the file that an option names, or else a variable, or else a
 * prompt. It never comes from an argument. Callers wipe what they are given, or pass it to {@link #lend}.
 */
public record Passphrase(
        String prompt, String option, @Nullable String file, String variable) {
    private static final int MAX_BYTES = 1 << 20;
    private static final char UNDECODABLE = '\ufffd';

    /** The command's access to the outside. */
    public interface Inputs {
        /** Opens a file that the user named. {@code -} is standard input. */
        InputStream open(String file) throws IOException;

        /** Returns a variable, unless it is unset or empty. */
        @Nullable
        String variable(String name);

        /** Asks without echo, as {@link Prompt} does. Returns null if there is no terminal. */
        char @Nullable [] ask(String question);
    }

    /** Returns a passphrase that exists already. */
    public char[] read(Inputs inputs) {
        char[] given = given(inputs);
        return given != null ? given : ask(prompt, inputs);
    }

    /** Returns a new passphrase. A typed one is asked for twice, since a slip would lock the keys away for good. */
    public char[] choose(Inputs inputs) {
        char[] given = given(inputs);
        if (given != null) {
            return given;
        }
        char[] first = ask(prompt, inputs);
        if (first.length == 0) {
            throw bad("The passphrase is empty. Choose a long one.");
        }
        if (!lend(ask("Again", inputs), second -> Arrays.equals(first, second))) {
            Arrays.fill(first, '\0');
            throw bad("The two passphrases differ. Try again.");
        }
        return first;
    }

    /** Returns the passphrase if it needs no prompt. */
    public char @Nullable [] given(Inputs inputs) {
        if (file != null) {
            return firstLine(file, inputs);
        }
        String value = inputs.variable(variable);
        // In the C locale the JVM reads every byte over 127 as this character, which would weaken the passphrase.
        if (value != null && value.indexOf(UNDECODABLE) >= 0) {
            throw bad(variable + " has characters that cannot be decoded in this locale. Set LC_ALL=C.UTF-8, or use "
                    + option + ".");
        }
        return value == null ? null : value.toCharArray();
    }

    /** Lends a passphrase and then wipes it. If it proves wrong and has white space at an end, the error says so. */
    public static <T extends @Nullable Object> T lend(char[] passphrase, Function<char[], T> use) {
        boolean padded =
                passphrase.length > 0 && (isSpace(passphrase[0]) || isSpace(passphrase[passphrase.length - 1]));
        try {
            return use.apply(passphrase);
        } catch (SigningException e) {
            String hint = " The passphrase given begins or ends with a space, which counts as part of it.";
            String message = String.valueOf(e.getMessage());
            if (padded && e.code().equals(ErrorCode.WRONG_PASSPHRASE) && !message.endsWith(hint)) {
                throw new SigningException(e.code(), message + hint, e);
            }
            throw e;
        } finally {
            Arrays.fill(passphrase, '\0');
        }
    }

    /** Reads a passphrase from a file. */
    public static char[] firstLine(String file, Inputs inputs) {
        byte[] content = new byte[0];
        try (InputStream in = inputs.open(file)) {
            content = in.readNBytes(MAX_BYTES + 1);
            if (content.length > MAX_BYTES) {
                throw bad(file + " is over 1 MiB, too large for what it should hold. Check the file name.");
            }
            String line = Text.decode(content).lines().findFirst().orElse("");
            if (line.isEmpty()) {
                throw bad("The first line of " + file + " is empty. Put the passphrase there.");
            }
            if (line.indexOf(UNDECODABLE) >= 0 && !isUtf8(content)) {
                throw bad(file + " has characters that cannot be decoded. Save it as UTF-8.");
            }
            return line.toCharArray();
        } catch (IOException e) {
            throw FileErrors.of(ErrorCode.BAD_INPUT, "read", file, e);
        } finally {
            Arrays.fill(content, (byte) 0);
        }
    }

    private char[] ask(String question, Inputs inputs) {
        char[] answer = inputs.ask(Text.printable(question) + ": ");
        if (answer == null) {
            throw bad("A passphrase is needed, and there is no terminal to ask on. Set " + variable + " or use "
                    + option + ".");
        }
        return answer;
    }

    private static boolean isUtf8(byte[] content) {
        return Arrays.equals(content, new String(content, StandardCharsets.UTF_8).getBytes(StandardCharsets.UTF_8));
    }

    private static boolean isSpace(char c) {
        return Character.isWhitespace(c) || Character.isSpaceChar(c);
    }

    private static SigningException bad(String message) {
        return new SigningException(ErrorCode.BAD_INPUT, message);
    }
}
