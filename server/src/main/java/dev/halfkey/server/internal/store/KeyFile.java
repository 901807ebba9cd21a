package dev.halfkey.server.internal.store;

import dev.halfkey.ErrorCode;
import dev.halfkey.Hash;
import dev.halfkey.SigningException;
import dev.halfkey.proto.server.ServerSecrets;
import dev.halfkey.shaded.protobuf.ByteString;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.Supplier;

/** The file that holds a server's TLS identity and master keys. Every node needs a copy. */
public record KeyFile(Path dir) {
    private static final ByteString HEADER = ByteString.copyFromUtf8("HALFKEYM\1");
    private static final int CHECKSUM_BYTES = 8;

    /** File locks keep out other processes only. */
    private static final Object THREADS = new Object();

    /** Returns where it is. */
    public Path path() {
        return dir.resolve("master.key");
    }

    /** Tells whether it is there, or might be but for its permissions. */
    public boolean exists() {
        return !Files.notExists(path()) && Files.isDirectory(dir);
    }

    /** Reads it. */
    public ServerSecrets read() {
        try {
            ByteString file = ByteString.copyFrom(Files.readAllBytes(path()));
            ByteString body = file.substring(0, Math.max(0, file.size() - CHECKSUM_BYTES));
            if (!body.startsWith(HEADER) || !withChecksum(body).equals(file)) {
                throw new SigningException(
                        ErrorCode.DAMAGED_STORE,
                        "The key file " + path() + " is damaged. Copy it from another node, or move it away and restore"
                                + " a backup.");
            }
            return ServerSecrets.parseFrom(body.substring(HEADER.size()));
        } catch (IOException e) {
            throw PrivateFiles.failure(ErrorCode.DAMAGED_STORE, "read", path(), e);
        }
    }

    /** Replaces it durably. */
    public void write(ServerSecrets secrets) {
        try {
            PrivateFiles.replace(path(), withChecksum(HEADER.concat(secrets.toByteString()))::writeTo);
        } catch (IOException e) {
            throw PrivateFiles.failure(ErrorCode.DAMAGED_STORE, "write", path(), e);
        }
    }

    /** Runs work that may change the file, alone among all who share the folder. Creates the folder if need be. */
    public <T> T exclusively(Supplier<T> work) {
        Path lock = dir.resolve("lock");
        synchronized (THREADS) {
            try {
                PrivateFiles.createFolder(dir);
                PrivateFiles.createIfAbsent(lock);
                try (FileChannel channel = FileChannel.open(lock, StandardOpenOption.WRITE)) {
                    channel.lock();
                    return work.get();
                }
            } catch (IOException e) {
                throw PrivateFiles.failure(ErrorCode.DAMAGED_STORE, "use the folder", dir, e);
            }
        }
    }

    private static ByteString withChecksum(ByteString body) {
        return body.concat(ByteString.copyFrom(Hash.SHA256.newDigest().digest(body.toByteArray()), 0, CHECKSUM_BYTES));
    }
}
