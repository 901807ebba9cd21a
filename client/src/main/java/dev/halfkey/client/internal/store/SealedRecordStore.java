package dev.halfkey.client.internal.store;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.common.FileErrors;
import dev.halfkey.common.PrivateFiles;
import dev.halfkey.internal.codec.Wire;
import dev.halfkey.internal.seal.SealedFormat;
import dev.halfkey.shaded.protobuf.InvalidProtocolBufferException;
import dev.halfkey.shaded.protobuf.MessageLite;
import dev.halfkey.shaded.protobuf.Parser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A folder of sealed records, one file for each name. Writers hold the lock that covers the record. */
public final class SealedRecordStore<M extends MessageLite> {
    /** Windows takes these for devices, whatever follows a dot. */
    private static final String DEVICE_NAME = "(?i)(con|prn|aux|nul|com[0-9]|lpt[0-9])(\\..*)?";

    /** The coarsest clock that a file system uses, which is FAT's. */
    private static final long CLOCK_STEP_MILLIS = 2000;

    private final Home home;
    private final String kind;
    private final SealedFormat format;
    private final Parser<M> parser;

    SealedRecordStore(Home home, String kind, SealedFormat format, Parser<M> parser) {
        this.home = home;
        this.kind = kind;
        this.format = format;
        this.parser = parser;
    }

    /** Returns the names in order. */
    public List<String> names() {
        String suffix = "." + kind;
        try (Stream<Path> files = Files.list(folder())) {
            return files.map(file -> file.getFileName().toString())
                    .filter(file -> file.endsWith(suffix))
                    .map(file -> file.substring(0, file.length() - suffix.length()))
                    .filter(Wire::isName)
                    .sorted()
                    .toList();
        } catch (NoSuchFileException e) {
            return List.of();
        } catch (IOException e) {
            throw FileErrors.of(ErrorCode.DAMAGED_STORE, "list", folder(), e);
        }
    }

    /** Returns every record. */
    public List<M> readAll() {
        return names().stream().flatMap(name -> read(name).stream()).toList();
    }

    /** Returns a record, if there is one. */
    public Optional<M> read(String name) {
        Path file = file(name);
        return Home.readIfPresent(file).map(bytes -> {
            byte[] plaintext = open(bytes, name);
            try {
                return parser.parseFrom(plaintext);
            } catch (InvalidProtocolBufferException e) {
                throw format.damaged(file.toString(), "is damaged");
            } finally {
                Arrays.fill(plaintext, (byte) 0);
            }
        });
    }

    /** Returns a value that differs once any process has rewritten or removed the record. It costs one system call. */
    public Object stamp(String name) {
        try {
            BasicFileAttributes file = Files.readAttributes(file(name), BasicFileAttributes.class);
            return Arrays.asList(file.fileKey(), file.lastModifiedTime(), file.size());
        } catch (IOException e) {
            return new Object();
        }
    }

    /** Returns a value that differs once any process has written or removed any record. It costs one system call. */
    public Object folderStamp() {
        try {
            long now = System.currentTimeMillis();
            BasicFileAttributes folder = Files.readAttributes(folder(), BasicFileAttributes.class);
            // A second change within one step of the clock would leave the same time behind.
            boolean settled = now - folder.lastModifiedTime().toMillis() > CLOCK_STEP_MILLIS;
            return settled ? Arrays.asList(folder.fileKey(), folder.lastModifiedTime()) : new Object();
        } catch (NoSuchFileException e) {
            return List.of();
        } catch (IOException e) {
            return new Object();
        }
    }

    /** Refuses a name for a new record if this disk cannot be relied on to store it. */
    public void checkNewName(String name) {
        boolean windows = home.path().getFileSystem().getSeparator().equals("\\");
        if (windows && name.matches(DEVICE_NAME) && !names().contains(name)) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "Windows keeps the name '" + name + "' for a device. Choose another " + kind + " name.");
        }
    }

    /** Returns a time, not in the future, since which the record has stayed the same. */
    public long writtenMillis(String name) {
        try {
            return Math.min(Files.getLastModifiedTime(file(name)).toMillis(), System.currentTimeMillis());
        } catch (IOException e) {
            return System.currentTimeMillis();
        }
    }

    /** Stores a record durably, making the home first if need be. */
    public void write(String name, M value) {
        Path file = file(name);
        home.create();
        home.clearLeftovers();
        byte[] plaintext = value.toByteArray();
        try {
            PrivateFiles.createFolder(folder());
            home.disk().write(file, format.seal(plaintext, home.dataKey(), name, home.random()));
        } catch (IOException e) {
            throw FileErrors.of(ErrorCode.DAMAGED_STORE, "write", file, e);
        } finally {
            Arrays.fill(plaintext, (byte) 0);
        }
    }

    /** Removes a record durably. */
    public void erase(String name) {
        home.clearLeftovers();
        try {
            home.disk().erase(file(name));
        } catch (IOException e) {
            throw FileErrors.of(ErrorCode.DAMAGED_STORE, "erase", file(name), e);
        }
    }

    /** Copies an unreadable file aside before it is replaced, in case it can yet be mended. */
    public void setAside(String name) {
        Path file = file(name);
        Path aside = file.resolveSibling(file.getFileName() + ".damaged-" + System.currentTimeMillis());
        try {
            home.disk().write(aside, Files.readAllBytes(file));
        } catch (IOException e) {
            throw FileErrors.of(ErrorCode.DAMAGED_STORE, "write", aside, e);
        }
    }

    /** Returns where a record is kept. The name must be a valid one, so that it cannot lead out of the folder. */
    public Path file(String name) {
        return folder().resolve(Wire.checkName(kind, name) + "." + kind);
    }

    /** On a disk that ignores case, another name's intact file must not pass for damage, which a restore replaces. */
    private byte[] open(byte[] sealedBytes, String name) {
        try {
            return format.open(sealedBytes, home.dataKey(), name, file(name).toString());
        } catch (SigningException e) {
            List<String> names = names();
            if (!names.contains(name) && names.stream().anyMatch(name::equalsIgnoreCase)) {
                throw new SigningException(
                        ErrorCode.ALREADY_EXISTS,
                        "This disk cannot tell '" + name + "' from a " + kind + " whose name differs only in case."
                                + " Check the spelling, or use another name or home.",
                        e);
            }
            throw e;
        }
    }

    private Path folder() {
        return home.path().resolve(kind + "s");
    }
}
