package dev.halfkey.cli;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.common.FileErrors;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** Files that the user names as input. {@code -} is standard input. */
final class Streams {
    static final String STANDARD = "-";

    private static final int MAX_SMALL_BYTES = 1 << 20;

    private Streams() {}

    static Path path(String name) {
        try {
            return Path.of(name);
        } catch (InvalidPathException e) {
            throw Subcommand.bad("Cannot use the file name " + name + ". Set LANG to a UTF-8 locale, or rename it.");
        }
    }

    /** Refuses a file that cannot be read, without opening it: a pipe can be opened only once. */
    static void checkReadable(String name) {
        if (name.equals(STANDARD)) {
            return;
        }
        Path file = path(name);
        if (Files.isDirectory(file) || !Files.isReadable(file)) {
            String reason = Files.isDirectory(file) ? "it is a folder" : "permission denied";
            throw Subcommand.bad("Cannot read " + name + ": " + (Files.notExists(file) ? "no such file" : reason)
                    + ". Check the path.");
        }
    }

    static InputStream open(String name, Terminal terminal) throws FileNotFoundException {
        checkReadable(name);
        return name.equals(STANDARD) ? terminal.takeInput() : new FileInputStream(name);
    }

    /** Reads a key, signature, token or passphrase. */
    static byte[] readSmall(String name, Terminal terminal) {
        return read(name, terminal, MAX_SMALL_BYTES, "too large for what it should hold. Check the file name.");
    }

    static byte[] read(String name, Terminal terminal, int limit, String otherwise) {
        try (InputStream in = open(name, terminal)) {
            byte[] content = in.readNBytes(limit + 1);
            if (content.length > limit) {
                throw Subcommand.bad(name + " is over " + (limit >> 20) + " MiB, " + otherwise);
            }
            return content;
        } catch (IOException e) {
            throw failure("read", name, e);
        }
    }

    /** Puts a file's name before a complaint about its content. */
    static SigningException about(String name, SigningException e) {
        return new SigningException(
                e.code(), (name.equals(STANDARD) ? "standard input" : name) + ": " + e.getMessage(), e);
    }

    static SigningException failure(String verb, String name, IOException e) {
        return FileErrors.of(ErrorCode.BAD_INPUT, verb, name, e);
    }
}
