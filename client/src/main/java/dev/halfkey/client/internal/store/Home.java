package dev.halfkey.client.internal.store;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.common.FileErrors;
import dev.halfkey.common.UserFolder;
import dev.halfkey.internal.seal.SealedFormat;
import dev.halfkey.internal.seal.SealingKey;
import dev.halfkey.proto.store.CertificateRecord;
import dev.halfkey.proto.store.HomeSecrets;
import dev.halfkey.proto.store.KeyRecord;
import dev.halfkey.proto.store.ServerRecord;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.InvalidProtocolBufferException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A client's folder. The passphrase seals one file, which holds the data key that seals the rest, so changing it is
 * one atomic write. The folder is made by the first write to it. Thread-safe.
 */
public final class Home implements AutoCloseable {
    private static final String SECRETS = "secrets";

    private final Path path;
    private final Disk disk;
    private final SecureRandom random;
    private final HomeLocks locks;
    private final SealedRecordStore<KeyRecord> keys =
            new SealedRecordStore<>(this, "key", SealedFormat.KEY, KeyRecord.parser());
    private final SealedRecordStore<ServerRecord> servers =
            new SealedRecordStore<>(this, "server", SealedFormat.SERVER, ServerRecord.parser());
    private final SealedRecordStore<CertificateRecord> certificates =
            new SealedRecordStore<>(this, "certificate", SealedFormat.CERTIFICATE, CertificateRecord.parser());
    private final AtomicBoolean cleared = new AtomicBoolean();

    /** Kept only until the home exists. */
    private char[] passphrase;

    private volatile @Nullable HomeSecrets secrets;

    /** Opens a home, and checks the passphrase if the home exists. */
    public Home(Path path, char[] passphrase, Disk disk, SecureRandom random) {
        this.path = path;
        this.passphrase = passphrase.clone();
        this.disk = disk;
        this.random = random;
        this.locks = new HomeLocks(path);
        if (!unlock() && !(servers.names().isEmpty() && keys.names().isEmpty())) {
            throw SealedFormat.HOME.damaged(path.resolve(SECRETS).toString(), "is missing");
        }
    }

    /** Tells whether a folder is a home already. */
    public static boolean exists(Path path) {
        return Files.exists(path.resolve(SECRETS));
    }

    /** Returns the error for a folder that should be a home and is not. */
    public static SigningException missing(Path path) {
        return new SigningException(
                ErrorCode.NOT_FOUND,
                "There is no home at " + path + ". Check the path and HALFKEY_HOME, or run 'halfkey enroll TOKEN'"
                        + " first." + strayAdvice());
    }

    /** Returns a sentence about a home that release 1.0.0 made under the working folder, or else nothing. */
    public static String strayAdvice() {
        return UserFolder.stray(".halfkey")
                .filter(Home::exists)
                .map(found -> " There is a home at " + found + ", which you can name or move.")
                .orElse("");
    }

    /** Returns the folder. */
    public Path path() {
        return path;
    }

    /** Returns the locks. */
    public HomeLocks locks() {
        return locks;
    }

    /** Returns the keys. */
    public SealedRecordStore<KeyRecord> keys() {
        return keys;
    }

    /** Returns the servers that this client is enrolled with. */
    public SealedRecordStore<ServerRecord> servers() {
        return servers;
    }

    /** Returns the certificates that a KeyStore trusts. */
    public SealedRecordStore<CertificateRecord> certificates() {
        return certificates;
    }

    /** Returns the disk. */
    public Disk disk() {
        return disk;
    }

    /** Returns the client's source of randomness. */
    public SecureRandom random() {
        return random;
    }

    /** Fails now if a write would fail later for a plain reason, such as after a token has been spent. */
    public synchronized void checkWritable() {
        if (secrets == null && passphrase.length == 0) {
            throw new SigningException(ErrorCode.BAD_INPUT, "The passphrase is empty. Choose a long one.");
        }
        Path existing = path.toAbsolutePath();
        while (!Files.exists(existing)) {
            existing = Objects.requireNonNull(existing.getParent());
        }
        if (!Files.isDirectory(existing) || !Files.isWritable(existing)) {
            throw new SigningException(
                    ErrorCode.DAMAGED_STORE,
                    "Cannot write the home at " + path + ". Choose a folder that you can write to.");
        }
    }

    /** Seals the data key under another passphrase. */
    public void changePassphrase(char[] replacement) {
        HomeSecrets current = secrets();
        clearLeftovers();
        locks.forHome(() -> store(current, replacement));
    }

    @Override
    public synchronized void close() {
        Arrays.fill(passphrase, '\0');
        passphrase = new char[0];
    }

    SealingKey dataKey() {
        return new SealingKey(secrets().getDataKey().toByteArray());
    }

    /** Makes the home, unless this or another process has. */
    void create() {
        if (secrets == null) {
            locks.forHome(() -> unlock() ? secrets() : storeNew());
        }
    }

    /** Clears what killed processes left, before this client's first change. */
    void clearLeftovers() {
        if (!cleared.getAndSet(true)) {
            Leftovers.clear(path, locks);
        }
    }

    static Optional<byte[]> readIfPresent(Path file) {
        try {
            return Optional.of(Files.readAllBytes(file));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw FileErrors.of(ErrorCode.DAMAGED_STORE, "read", file, e);
        }
    }

    private HomeSecrets secrets() {
        if (secrets == null && !unlock()) {
            throw missing(path);
        }
        return Objects.requireNonNull(secrets);
    }

    private synchronized boolean unlock() {
        Path file = path.resolve(SECRETS);
        if (secrets == null) {
            Optional<byte[]> sealed = readIfPresent(file);
            if (sealed.isEmpty()) {
                return false;
            }
            try {
                HomeSecrets read =
                        HomeSecrets.parseFrom(SealedFormat.HOME.open(sealed.get(), passphrase, file.toString()));
                if (read.getDataKey().size() != SealingKey.LENGTH) {
                    throw SealedFormat.HOME.damaged(file.toString(), "is damaged");
                }
                secrets = read;
            } catch (InvalidProtocolBufferException e) {
                throw SealedFormat.HOME.damaged(file.toString(), "is damaged");
            } finally {
                close();
            }
        }
        return true;
    }

    private synchronized HomeSecrets storeNew() {
        byte[] dataKey = new byte[SealingKey.LENGTH];
        random.nextBytes(dataKey);
        HomeSecrets fresh = store(
                HomeSecrets.newBuilder()
                        .setDataKey(ByteString.copyFrom(dataKey))
                        .build(),
                passphrase);
        secrets = fresh;
        close();
        return fresh;
    }

    private HomeSecrets store(HomeSecrets value, char[] under) {
        byte[] sealed = SealedFormat.HOME.seal(value.toByteArray(), under, random);
        try {
            locks.createAll();
            disk.write(path.resolve(SECRETS), sealed);
            return value;
        } catch (IOException e) {
            throw FileErrors.of(ErrorCode.DAMAGED_STORE, "write", path.resolve(SECRETS), e);
        }
    }
}
