package dev.halfkey.server.internal.admin;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.internal.seal.SealedFormat;
import dev.halfkey.internal.seal.SealingKey;
import dev.halfkey.proto.server.BackupChunk;
import dev.halfkey.proto.server.BackupHead;
import dev.halfkey.server.internal.store.PrivateFiles;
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

/** A server's backup: a head under the passphrase, then a stream of chunks under a key from the head. */
public final class BackupFile {
    private static final SealedFormat FORMAT = SealedFormat.SERVER_BACKUP;
    private static final byte[] MAGIC = "HALFKEYD".getBytes(StandardCharsets.US_ASCII);
    private static final int MAX_HEAD_BYTES = 64 << 10;
    private static final int MAX_CHUNK_BYTES = 64 << 20;

    /** Writes the blocks of one backup. */
    static final class Writer {
        private final DataOutputStream out;
        private final SealingKey key;
        private final SecureRandom random;
        private long index;

        Writer(OutputStream out, BackupHead head, char[] passphrase, SecureRandom random) {
            this.out = new DataOutputStream(out);
            this.key = new SealingKey(head.getChunkKey().toByteArray());
            this.random = random;
            block(FORMAT.seal(head.toByteArray(), passphrase, random));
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
        BackupFile backup;
        try (InputStream in = Files.newInputStream(file)) {
            byte[] plaintext = FORMAT.open(headBlock(in, file), passphrase, file.toString());
            backup = new BackupFile(file, BackupHead.parseFrom(plaintext));
        } catch (IOException e) {
            throw unreadable(file, e);
        }
        if (backup.head.getChunkKey().size() != SealingKey.LENGTH
                || backup.head.getSecrets().getMasterKeysCount() == 0) {
            throw FORMAT.damaged(file.toString(), "is damaged");
        }
        backup.forEach(chunk -> {});
        return backup;
    }

    /** Tells whether a new backup may take a path: a slip must not replace the master key or the database. */
    static boolean isReplaceable(Path file) throws IOException {
        if (Files.notExists(file)) {
            return true;
        }
        if (!Files.isRegularFile(file)) {
            return false;
        }
        try (InputStream in = Files.newInputStream(file)) {
            byte[] start = in.readNBytes(Integer.BYTES + MAGIC.length);
            return start.length == 0
                    || Arrays.equals(
                            start, Math.min(Integer.BYTES, start.length), start.length, MAGIC, 0, MAGIC.length);
        }
    }

    BackupHead head() {
        return head;
    }

    void forEach(Consumer<BackupChunk> each) {
        SealingKey key = new SealingKey(head.getChunkKey().toByteArray());
        try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
            headBlock(in, file);
            BackupChunk chunk;
            long index = 0;
            do {
                byte[] plaintext = key.open(block(in, file, MAX_CHUNK_BYTES, "is damaged"), binding(index++))
                        .orElseThrow(() -> FORMAT.damaged(file.toString(), "is damaged"));
                chunk = BackupChunk.parseFrom(plaintext);
                Arrays.fill(plaintext, (byte) 0);
                each.accept(chunk);
            } while (!chunk.getLast());
            if (in.read() >= 0) {
                throw FORMAT.damaged(file.toString(), "has other bytes after its end");
            }
        } catch (IOException e) {
            throw unreadable(file, e);
        }
    }

    private static byte[] headBlock(InputStream in, Path file) throws IOException {
        return block(in, file, MAX_HEAD_BYTES, "is damaged, or is not a Halfkey server backup");
    }

    private static byte[] block(InputStream in, Path file, int most, String ifTooLong) throws IOException {
        int length = ByteBuffer.wrap(exactly(in, Integer.BYTES, file)).getInt();
        if (length < 0 || length > most) {
            throw FORMAT.damaged(file.toString(), ifTooLong);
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

    /** Without the index, chunks could be dropped, repeated or reordered. */
    private static byte[] binding(long index) {
        return ByteBuffer.allocate(Long.BYTES).putLong(index).array();
    }

    private static SigningException unreadable(Path file, IOException cause) {
        return cause instanceof InvalidProtocolBufferException
                ? FORMAT.damaged(file.toString(), "is damaged")
                : PrivateFiles.failure(ErrorCode.BAD_INPUT, "read", file, cause);
    }
}
