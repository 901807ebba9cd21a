package dev.halfkey.internal.seal;

import dev.halfkey.ErrorCode;
import dev.halfkey.Hash;
import dev.halfkey.SigningException;
import dev.halfkey.proto.store.Argon2id;
import dev.halfkey.proto.store.SealedFile;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.InvalidProtocolBufferException;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The kinds of sealed file, and their common layout. {@code source} arguments name the file in errors. */
public enum SealedFormat {
    /** A home's data key. */
    HOME('H', "home file"),
    /** A client's record of a server. */
    SERVER('S', "server file"),
    /** A client's record of a key. */
    KEY('K', "share file"),
    /** A certificate that a client trusts. */
    CERTIFICATE('C', "certificate file"),
    /** What a home keeps of its recovery key. */
    RECOVERY_KEY('R', "recovery key record"),
    /** All of a home. */
    CLIENT_BACKUP('B', "client backup"),
    /** The head of a server's backup. */
    SERVER_BACKUP('D', "server backup"),
    /** The data key of a server's key file. */
    SERVER_DATA_KEY('W', "key file");

    private static final String MAGIC = "HALFKEY";
    private static final int FIRST_VERSION = 1;

    /** Marks a file that uses something release 1.0.0 lacks, so that it refuses the file as a newer one. */
    private static final int SECOND_VERSION = 2;

    private static final int HEADER_BYTES = 9;
    private static final int CHECKSUM_BYTES = 8;

    private final char letter;
    private final String description;

    SealedFormat(char letter, String description) {
        this.letter = letter;
        this.description = description;
    }

    /** Seals under a passphrase. */
    public byte[] seal(byte[] plaintext, char[] passphrase, SecureRandom random) {
        return seal(FIRST_VERSION, plaintext, passphrase, random);
    }

    /** Seals under a passphrase, as a given version of the format. */
    public byte[] seal(int version, byte[] plaintext, char[] passphrase, SecureRandom random) {
        if (passphrase.length == 0) {
            throw new SigningException(ErrorCode.BAD_INPUT, "The passphrase is empty. Choose a long one.");
        }
        Argon2id kdf = Passphrases.freshParameters(random);
        byte[] box = Passphrases.derive(passphrase, kdf).seal(plaintext, header(version, ""), random);
        return frame(version, SealedFile.newBuilder().setKdf(kdf).setBox(ByteString.copyFrom(box)));
    }

    /** Seals under a key, bound to a name so that files cannot be swapped. */
    public byte[] seal(byte[] plaintext, SealingKey key, String name, SecureRandom random) {
        return seal(FIRST_VERSION, plaintext, key, name, random);
    }

    /** Seals under a key, as a given version of the format. */
    public byte[] seal(int version, byte[] plaintext, SealingKey key, String name, SecureRandom random) {
        byte[] box = key.seal(plaintext, header(version, name), random);
        return frame(version, SealedFile.newBuilder().setWrappingKeyId(key.id()).setBox(ByteString.copyFrom(box)));
    }

    /** Frames a key that was wrapped elsewhere, with the {@link SealingKey#id} that unwrapping it must give. */
    public byte[] frameWrappedKey(ByteString id, ByteString wrapped) {
        return frame(
                SECOND_VERSION, SealedFile.newBuilder().setWrappingKeyId(id).setBox(wrapped));
    }

    /** Returns what {@link #frameWrappedKey} framed, or nothing if this is an intact file of the usual form. */
    public Optional<SealedFile> wrappedKey(byte[] file, String source) {
        SealedFile sealed = parse(file, source);
        return versionOf(file) == SECOND_VERSION ? Optional.of(sealed) : Optional.empty();
    }

    /** Opens what was sealed under a passphrase. */
    public byte[] open(byte[] file, char[] passphrase, String source) {
        SealedFile sealed = parse(file, source);
        if (!Passphrases.isBounded(sealed.getKdf())) {
            throw damaged(source, "has impossible key derivation settings");
        }
        return Passphrases.derive(passphrase, sealed.getKdf())
                .open(sealed.getBox().toByteArray(), header(versionOf(file), ""))
                .orElseThrow(() -> new SigningException(
                        ErrorCode.WRONG_PASSPHRASE, "Wrong passphrase for " + source + ". Check it and try again."));
    }

    /** Opens what was sealed under a key. */
    public byte[] open(byte[] file, SealingKey key, String name, String source) {
        SealedFile sealed = parse(file, source);
        if (!sealed.getWrappingKeyId().equals(key.id())) {
            throw damaged(source, "belongs to another home");
        }
        return key.open(sealed.getBox().toByteArray(), header(versionOf(file), name))
                .orElseThrow(() -> damaged(source, "was altered or renamed"));
    }

    /** Returns the error for a file of this kind that cannot be used. */
    public SigningException damaged(String source, String fault) {
        return new SigningException(
                ErrorCode.DAMAGED_STORE,
                "The " + description + " " + source + " " + fault + ". Use an intact copy or a backup.");
    }

    /** Returns the error for a file that starts otherwise. It names the other side's backup, an easy slip. */
    public SigningException notOfThisKind(byte[] start, String source) {
        String text = new String(start, 0, Math.min(start.length, 2 * HEADER_BYTES), StandardCharsets.ISO_8859_1);
        for (SealedFormat other : List.of(CLIENT_BACKUP, SERVER_BACKUP)) {
            if (other != this && text.contains(MAGIC + other.letter)) {
                return new SigningException(
                        ErrorCode.DAMAGED_STORE,
                        source + " is a " + other.description + ", and not a Halfkey " + description
                                + ". Check the file's name.");
            }
        }
        return damaged(source, "is damaged, or is not a Halfkey " + description);
    }

    private int newestVersion() {
        return this == CERTIFICATE || this == RECOVERY_KEY || this == SERVER_DATA_KEY ? FIRST_VERSION : SECOND_VERSION;
    }

    private static int versionOf(byte[] file) {
        return file[HEADER_BYTES - 1];
    }

    private byte[] header(int version, String name) {
        return (MAGIC + letter + (char) version + name).getBytes(StandardCharsets.UTF_8);
    }

    private byte[] frame(int version, SealedFile.Builder sealed) {
        byte[] body = ByteString.copyFrom(header(version, ""))
                .concat(sealed.build().toByteString())
                .toByteArray();
        byte[] file = Arrays.copyOf(body, body.length + CHECKSUM_BYTES);
        System.arraycopy(Hash.SHA256.newDigest().digest(body), 0, file, body.length, CHECKSUM_BYTES);
        return file;
    }

    private SealedFile parse(byte[] file, String source) {
        int end = file.length - CHECKSUM_BYTES;
        if (end < HEADER_BYTES) {
            throw damaged(source, "is truncated");
        }
        if (!Arrays.equals(file, 0, HEADER_BYTES - 1, header(FIRST_VERSION, ""), 0, HEADER_BYTES - 1)) {
            throw notOfThisKind(file, source);
        }
        if (versionOf(file) < FIRST_VERSION || versionOf(file) > newestVersion()) {
            throw new SigningException(
                    ErrorCode.DAMAGED_STORE,
                    "The " + description + " " + source + " is damaged or comes from a newer Halfkey. Try upgrading.");
        }
        byte[] checksum = Hash.SHA256.newDigest().digest(Arrays.copyOf(file, end));
        if (!Arrays.equals(file, end, file.length, checksum, 0, CHECKSUM_BYTES)) {
            throw damaged(source, "is truncated or damaged");
        }
        try {
            return SealedFile.parser().parseFrom(file, HEADER_BYTES, end - HEADER_BYTES);
        } catch (InvalidProtocolBufferException e) {
            throw damaged(source, "is damaged");
        }
    }
}
