package dev.halfkey.server.internal.store;

import dev.halfkey.ErrorCode;
import dev.halfkey.Hash;
import dev.halfkey.SigningException;
import dev.halfkey.common.FileErrors;
import dev.halfkey.common.LockFile;
import dev.halfkey.common.PrivateFiles;
import dev.halfkey.proto.server.ServerSecrets;
import dev.halfkey.shaded.protobuf.ByteString;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Supplier;

/** The file that holds a server's TLS identity and master keys. Every node needs a copy. */
public record MasterKeyFile(Path dir) {
    private static final ByteString HEADER = ByteString.copyFromUtf8("HALFKEYM\1");
    private static final int CHECKSUM_BYTES = 8;
    private static final Duration LOCK_WAIT = Duration.ofMinutes(2);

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
            throw FileErrors.of(ErrorCode.DAMAGED_STORE, "read", path(), e);
        }
    }

    /** Replaces it durably. If it is a symbolic link, the file that it points to is replaced. */
    public void write(ServerSecrets secrets) {
        try {
            PrivateFiles.replace(path(), withChecksum(HEADER.concat(secrets.toByteString()))::writeTo);
        } catch (IOException e) {
            throw FileErrors.of(ErrorCode.DAMAGED_STORE, "write", path(), e);
        }
    }

    /** Runs work that may change the file, alone among all who share the folder. Creates the folder if need be. */
    public <T> T exclusively(Supplier<T> work) {
        try {
            return LockFile.in(dir, "lock")
                    .run("master.key", LOCK_WAIT.toNanos(), work)
                    .orElseThrow(() -> new SigningException(
                            ErrorCode.BUSY,
                            "Another process has kept the folder " + dir + " locked for " + LOCK_WAIT.toMinutes()
                                    + " minutes. Let it finish or stop it, then try again."));
        } catch (IOException e) {
            throw FileErrors.of(ErrorCode.DAMAGED_STORE, "use the folder", dir, e);
        }
    }

    private static ByteString withChecksum(ByteString body) {
        return body.concat(ByteString.copyFrom(Hash.SHA256.newDigest().digest(body.toByteArray()), 0, CHECKSUM_BYTES));
    }
}
