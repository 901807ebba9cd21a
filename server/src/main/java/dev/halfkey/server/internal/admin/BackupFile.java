package dev.halfkey.server.internal.admin;

import dev.halfkey.ErrorCode;
import dev.halfkey.Hash;
import dev.halfkey.SigningException;
import dev.halfkey.common.FileErrors;
import dev.halfkey.internal.identity.Identity;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.seal.SealedFormat;
import dev.halfkey.internal.seal.SealingKey;
import dev.halfkey.proto.server.BackupChunk;
import dev.halfkey.proto.server.BackupHead;
import dev.halfkey.proto.server.BackupKey;
import dev.halfkey.proto.server.GenerationRow;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.InvalidProtocolBufferException;
import java.io.BufferedInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A server's backup: a head under the passphrase, then a stream of chunks under a key from the head. */
public final class BackupFile {
    private static final SealedFormat FORMAT = SealedFormat.SERVER_BACKUP;
    private static final byte[] MAGIC = "HALFKEYD".getBytes(StandardCharsets.US_ASCII);
    private static final int START_BYTES = 16;
    private static final int MAX_HEAD_BYTES = 64 << 10;
    private static final int MAX_CHUNK_BYTES = 64 << 20;

    /** Writes the blocks of one backup. */
    static final class Writer {
        private final DataOutputStream out;
        private final SealingKey key;
        private final SecureRandom random;
        private final ByteString fingerprint;
        private long index;

        /** Starts a backup, in a form that release 1.0.0 refuses unless the contents suit it. */
        Writer(OutputStream out, boolean suitsFirstRelease, BackupHead head, char[] passphrase, SecureRandom random) {
            this.out = new DataOutputStream(out);
            this.key = new SealingKey(head.getChunkKey().toByteArray());
            this.random = random;
            byte[] sealed = FORMAT.seal(suitsFirstRelease ? 1 : 2, head.toByteArray(), passphrase, random);
            this.fingerprint = hash(sealed);
            block(sealed);
        }

        ByteString fingerprint() {
            return fingerprint;
        }

        void add(BackupChunk.Builder chunk) {
            byte[] plaintext = chunk.build().toByteArray();
            block(key.seal(plaintext, binding(index++), random));
            Arrays.fill(plaintext, (byte) 0);
        }

        private void block(byte[] bytes) {
            try {
                out.writeInt(bytes.length);
                out.write(bytes);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private final Path file;
    private final BackupHead head;

    private BackupFile(Path file, BackupHead head) {
        this.file = file;
        this.head = head;
    }

    /** Opens a backup, and reads it to its end so that damage shows before anything is changed. */
    public static BackupFile open(Path file, char[] passphrase) {
        BackupFile backup = new BackupFile(file, readHead(file, passphrase));
        backup.forEach(chunk -> {});
        return backup;
    }

    private static BackupHead readHead(Path file, char[] passphrase) {
        BackupHead head;
        try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
            head = BackupHead.parseFrom(FORMAT.open(headBlock(in, file), passphrase, file.toString()));
        } catch (IOException e) {
            throw unreadable(file, e);
        }
        if (head.getChunkKey().size() != SealingKey.LENGTH
                || head.getSecrets().getMasterKeysCount() == 0
                || !Identity.isWhole(head.getSecrets().getIdentity())) {
            throw FORMAT.damaged(file.toString(), "is damaged");
        }
        return head;
    }

    /** Returns the hash of the sealed head, which tells one backup from all others. */
    static ByteString fingerprint(Path file) {
        try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
            return hash(headBlock(in, file));
        } catch (IOException e) {
            throw unreadable(file, e);
        }
    }

    /** Tells whether a file begins as a server's backup does. */
    static boolean startsAsOne(Path file) {
        if (!Files.isRegularFile(file)) {
            return false;
        }
        try (InputStream in = Files.newInputStream(file)) {
            byte[] start = in.readNBytes(Integer.BYTES + MAGIC.length);
            return Arrays.equals(start, Math.min(Integer.BYTES, start.length), start.length, MAGIC, 0, MAGIC.length);
        } catch (IOException e) {
            throw unreadable(file, e);
        }
    }

    /** Tells whether a share was damaged when the backup was taken. Only such a share is still under a master key. */
    static boolean isDamaged(GenerationRow saved) {
        return !saved.getMasterKeyId().isEmpty();
    }

    static boolean isWhole(BackupKey saved) {
        return saved.getGenerationsList().stream().noneMatch(BackupFile::isDamaged);
    }

    /** Returns the pin that the server had when the backup was taken. */
    public Pin pin() {
        return new Pin(head.getSecrets().getIdentity().getPublicKey());
    }

    /** Returns the server's first pin, which is the same in all its backups. */
    ByteString server() {
        return head.getSecrets().getFormerPinsList().stream().findFirst().orElse(pin().bytes());
    }

    BackupHead head() {
        return head;
    }

    void forEach(Consumer<BackupChunk> each) {
        SealingKey key = new SealingKey(head.getChunkKey().toByteArray());
        try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
            headBlock(in, file);
            Supplier<SigningException> damaged = () -> FORMAT.damaged(file.toString(), "is damaged");
            BackupChunk chunk;
            long index = 0;
            do {
                byte[] plaintext = key.open(block(in, file, MAX_CHUNK_BYTES, damaged), binding(index++))
                        .orElseThrow(damaged);
                chunk = BackupChunk.parseFrom(plaintext);
                Arrays.fill(plaintext, (byte) 0);
                each.accept(BackupRows.fromSaved(chunk));
            } while (!chunk.getLast());
            if (in.read() >= 0) {
                throw FORMAT.damaged(file.toString(), "has other bytes after its end");
            }
        } catch (IOException e) {
            throw unreadable(file, e);
        }
    }

    private static byte[] headBlock(InputStream in, Path file) throws IOException {
        in.mark(START_BYTES);
        byte[] start = in.readNBytes(START_BYTES);
        in.reset();
        return block(in, file, MAX_HEAD_BYTES, () -> FORMAT.notOfThisKind(start, file.toString()));
    }

    private static byte[] block(InputStream in, Path file, int most, Supplier<SigningException> ifTooLong)
            throws IOException {
        int length = ByteBuffer.wrap(exactly(in, Integer.BYTES, file)).getInt();
        if (length < 0 || length > most) {
            throw ifTooLong.get();
        }
        return exactly(in, length, file);
    }

    private static byte[] exactly(InputStream in, int length, Path file) throws IOException {
        byte[] bytes = in.readNBytes(length);
        if (bytes.length < length) {
            throw FORMAT.damaged(file.toString(), "is truncated");
        }
        return bytes;
    }

    private static ByteString hash(byte[] bytes) {
        return ByteString.copyFrom(Hash.SHA256.newDigest().digest(bytes));
    }

    /** Without the index, chunks could be dropped, repeated or reordered. */
    private static byte[] binding(long index) {
        return ByteBuffer.allocate(Long.BYTES).putLong(index).array();
    }

    private static SigningException unreadable(Path file, IOException cause) {
        return cause instanceof InvalidProtocolBufferException
                ? FORMAT.damaged(file.toString(), "is damaged")
                : FileErrors.of(ErrorCode.BAD_INPUT, "read", file, cause);
    }
}
