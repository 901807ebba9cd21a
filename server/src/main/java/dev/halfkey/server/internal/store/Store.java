package dev.halfkey.server.internal.store;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.internal.identity.Identity;
import dev.halfkey.internal.seal.SealingKey;
import dev.halfkey.proto.server.ServerSecrets;
import dev.halfkey.shaded.protobuf.ByteString;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A key file and the database that belongs to it. */
public record Store(KeyFile keyFile, Identity identity, Database database, Vault vault, SecureRandom random)
        implements AutoCloseable {

    /**
     * Opens a store, and makes it on first use.
     *
     * @param jdbcUrl null for SQLite
     */
    public static Store open(Path dir, @Nullable String jdbcUrl) {
        return open(dir, jdbcUrl, null);
    }

    /**
     * Opens a store, which takes on the secrets from a backup unless it has clients under others.
     *
     * @param restored null unless a backup is being restored
     */
    public static Store open(Path dir, @Nullable String jdbcUrl, @Nullable ServerSecrets restored) {
        KeyFile keyFile = new KeyFile(dir);
        Dialect postgres = jdbcUrl == null ? null : new Postgres(jdbcUrl);
        Supplier<Store> opening = () -> {
            Database database = new Database(postgres != null ? postgres : sqlite(keyFile, restored != null));
            try {
                return pair(keyFile, database, restored);
            } catch (RuntimeException e) {
                database.close();
                throw e;
            }
        };
        try {
            // A node with its key file writes nothing to the folder, which may be a read-only mount.
            boolean readOnly = postgres != null && restored == null && keyFile.exists();
            return readOnly ? opening.get() : keyFile.exclusively(opening);
        } catch (StoreFailure e) {
            throw e.forOperator();
        }
    }

    /** Returns fresh random bytes. */
    public ByteString randomBytes(int length) {
        return randomBytes(random, length);
    }

    @Override
    public void close() {
        database.close();
    }

    private static Dialect sqlite(KeyFile keyFile, boolean restoring) {
        Path file = keyFile.dir().resolve("halfkey.db").toAbsolutePath();
        // An empty database in place of the real one would revoke nobody and invite clients to nothing.
        if (!restoring && keyFile.exists() && Files.notExists(file)) {
            throw new SigningException(
                    ErrorCode.DAMAGED_STORE,
                    "The folder " + keyFile.dir() + " has a master key but no halfkey.db. Name its PostgreSQL database"
                            + " with --db, or restore a backup.");
        }
        try {
            PrivateFiles.createIfAbsent(file);
        } catch (IOException e) {
            throw PrivateFiles.failure(ErrorCode.DAMAGED_STORE, "create", file, e);
        }
        return new Sqlite(file);
    }

    private static Store pair(KeyFile keyFile, Database database, @Nullable ServerSecrets restored) {
        SecureRandom random = new SecureRandom();
        ServerSecrets secrets = database.write(Scope.ALL, sql -> claim(sql, keyFile, restored, random));
        Vault vault = new Vault(keyFile, random);
        vault.masterKey(database.read(Vault::current));
        return new Store(keyFile, Identity.from(secrets.getIdentity()), database, vault, random);
    }

    /** Makes sure that key file and database belong together, and writes whichever is new. */
    private static ServerSecrets claim(
            Sql sql, KeyFile keyFile, @Nullable ServerSecrets restored, SecureRandom random) {
        Optional<String> owner = Settings.get(sql, Settings.PIN);
        ServerSecrets held = keyFile.exists() ? keyFile.read() : null;
        boolean unused = restored != null && ClientTable.all(sql).isEmpty();
        if (restored != null && (held == null || !pin(held).equals(pin(restored)))) {
            // A key file is replaced only if this very database shows that it guards nothing.

            boolean fits = held == null
                    ? unused || owner.equals(Optional.of(pin(restored)))
                    : unused && owner.equals(Optional.of(pin(held)));
            if (!fits) {
                throw new SigningException(
                        ErrorCode.BAD_INPUT,
                        "The backup comes from another server than the one in " + keyFile.dir()
                                + ". Restore it into a new folder and an empty database.");
            }
            keyFile.write(restored);
            held = restored;
        }
        if (restored != null && unused && !owner.equals(Optional.of(pin(restored)))) {
            owner = Optional.empty();
        }
        if (held == null && owner.isEmpty()) {
            held = ServerSecrets.newBuilder()
                    .setIdentity(Identity.generate(random).stored())
                    .addMasterKeys(randomBytes(random, SealingKey.LENGTH))
                    .build();
            keyFile.write(held);
        }
        if (held == null || !owner.orElse(pin(held)).equals(pin(held))) {
            throw new SigningException(
                    ErrorCode.DAMAGED_STORE,
                    "The database belongs to a server whose master.key is not in " + keyFile.dir()
                            + ". Copy that file from one of its nodes, or restore a backup.");
        }
        if (owner.isEmpty()) {
            Settings.put(sql, Settings.PIN, pin(held));
            Vault.setCurrent(sql, held.getMasterKeys(0));
        }
        return held;
    }

    private static String pin(ServerSecrets secrets) {
        return Identity.from(secrets.getIdentity()).pin().toString();
    }

    private static ByteString randomBytes(SecureRandom random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return ByteString.copyFrom(bytes);
    }
}
