package dev.halfkey.common;

import java.io.Console;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Asks for a secret on the controlling terminal. {@link Console} alone will not once any stream is redirected. */
public final class Prompt {
    private static final File TTY = new File("/dev/tty");
    private static final int MAX_LINE_BYTES = 4096;

    private Prompt() {}

    /** Returns what was typed, or null if there is no terminal. */
    public static char @Nullable [] ask(String question) {
        if (TTY.exists()) {
            try (RandomAccessFile tty = new RandomAccessFile(TTY, "rw")) {
                return ask(question, tty);
            } catch (IOException e) {
                // There is no controlling terminal, or no stty.
            }
        }
        return askOnConsole(question);
    }

    /** Asks through {@link Console} alone, which decodes by the locale and needs both standard streams. */
    @SuppressWarnings("SystemConsoleNull")
    public static char @Nullable [] askOnConsole(String question) {
        Console console = System.console();
        return console == null ? null : console.readPassword("%s", question);
    }

    private static char[] ask(String question, RandomAccessFile tty) throws IOException {
        stty("-echo");
        Thread restore = new Thread(Prompt::restoreEcho);
        Runtime.getRuntime().addShutdownHook(restore);
        byte[] line = new byte[MAX_LINE_BYTES];
        try {
            tty.write(question.getBytes(StandardCharsets.UTF_8));
            int length = 0;
            for (int next = tty.read(); next >= 0 && next != '\n' && length < line.length; next = tty.read()) {
                line[length++] = (byte) next;
            }
            tty.write('\n');
            CharBuffer decoded = StandardCharsets.UTF_8.decode(ByteBuffer.wrap(line, 0, length));
            char[] answer = new char[decoded.remaining()];
            decoded.get(answer).clear().put(new char[decoded.capacity()]);
            return answer;
        } finally {
            Arrays.fill(line, (byte) 0);
            restoreEcho();
            Runtime.getRuntime().removeShutdownHook(restore);
        }
    }

    private static void restoreEcho() {
        try {
            stty("echo");
        } catch (IOException e) {
            // The terminal has gone.
        }
    }

    private static void stty(String setting) throws IOException {
        Process stty = new ProcessBuilder("stty", setting).redirectInput(TTY).start();
        if (stty.onExit().join().exitValue() != 0) {
            throw new IOException("stty failed");
        }
    }
}
