package dev.halfkey.cli;

import dev.halfkey.common.PrivateFiles;
import dev.halfkey.common.PrivateFiles.Option;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

/** A file that a result will replace, whole or not at all. It is checked before the work starts. */
final class Destination {
    /** The start of a home's or server's file, a backup or a database, or a recovery key or private key in text. */
    private static final Pattern SECRET =
            Pattern.compile("(?s)\\A(.{4})?HALFKEY[A-Z][\\x01-\\x09]|\\ASQLite format 3|hkrk1_|PRIVATE KEY-----");

    private static final int BYTES_TO_RECOGNISE = 1024;

    private final String name;

    private Destination(String name) {
        this.name = name;
    }

    /** Refuses a file that cannot be written, is one of the command's inputs, or holds a secret. */
    static Destination of(String name, List<String> inputs, HomeCommand command, Terminal terminal) {
        return all(List.of(name), inputs, command, terminal).get(0);
    }

    /** As {@link #of}, for several files. */
    static List<Destination> all(List<String> names, List<String> inputs, HomeCommand command, Terminal terminal) {
        Set<Object> read = new HashSet<>();
        // The shell may have opened the input: halfkey sign KEY - --out a < a.
        inputs.forEach(input -> read.add(identity(input.equals(Streams.STANDARD) ? "/dev/stdin" : input)));
        if (command.passphraseFile != null) {
            read.add(identity(command.passphraseFile));
        }
        List<Destination> all = new ArrayList<>();
        Set<Path> folders = new HashSet<>();
        for (String name : names) {
            Destination destination = new Destination(name);
            if (!destination.isStream()) {
                folders.add(destination.check(read, command.home(terminal)));
            }
            all.add(destination);
        }
        folders.forEach(PrivateFiles::clearTemporaries);
        return all;
    }

    void write(byte[] content, Terminal terminal) {
        try {
            if (name.equals(Streams.STANDARD)) {
                terminal.result(content);
            } else if (isStream()) {
                try (OutputStream out = new FileOutputStream(name, true)) {
                    out.write(content);
                }
            } else {
                PrivateFiles.replace(target(), out -> out.write(content), Option.NOT_SECRET, Option.NO_CLEARING);
            }
        } catch (IOException e) {
            throw Streams.failure("write", name, e);
        }
    }

    /** Renaming over a device or a pipe would replace it. */
    private boolean isStream() {
        Path file = Streams.path(name);
        return name.equals(Streams.STANDARD)
                || name.matches("/dev/(stdout|stderr|fd/\\d+)")
                || (Files.exists(file) && !Files.isRegularFile(file) && !Files.isDirectory(file));
    }

    private Path target() throws IOException {
        Path file = Streams.path(name);
        return Files.exists(file) ? file.toRealPath() : PrivateFiles.followLinks(file);
    }

    /** Returns the folder that will be written to. */
    private Path check(Set<Object> inputs, Path home) {
        if (inputs.contains(identity(name))) {
            throw Subcommand.bad("Writing " + name + " would destroy an input. Choose another output file.");
        }
        try {
            Path file = target();
            if (Files.isDirectory(file) || !isWritableFolder(Objects.requireNonNull(file.getParent()))) {
                throw Subcommand.bad("Cannot write " + name + ": it is a folder, or its folder is missing or read-only."
                        + " Choose another output file.");
            }
            if (Files.exists(home)
                    && file.startsWith(home.toRealPath())
                    && file.getFileName().toString().matches("secrets|.*\\.(key|server|certificate|recovery-key)")) {
                throw Subcommand.bad(name + " is one of the home's own files. Choose another output file.");
            }
            if (holdsSecret(file)) {
                throw Subcommand.bad(name + " holds a key, a share or a backup, which would be lost. Choose another"
                        + " output file.");
            }
            return file.resolveSibling(".");
        } catch (IOException e) {
            throw Streams.failure("write", name, e);
        }
    }

    private static boolean holdsSecret(Path file) throws IOException {
        if (!Files.isReadable(file)) {
            return false;
        }
        try (InputStream in = Files.newInputStream(file)) {
            return SECRET.matcher(new String(in.readNBytes(BYTES_TO_RECOGNISE), StandardCharsets.ISO_8859_1))
                    .find();
        }
    }

    private static boolean isWritableFolder(Path folder) {
        return Files.isDirectory(folder) && Files.isWritable(folder);
    }

    /** Returns a value that is equal for all names and links of one file. */
    private static Object identity(String name) {
        Path file = Streams.path(name);
        try {
            Object key = Files.readAttributes(file, BasicFileAttributes.class).fileKey();
            return key == null ? file.toRealPath() : key;
        } catch (IOException e) {
            return new Object();
        }
    }
}
