package dev.halfkey.server.internal.store;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.common.FileErrors;
import dev.halfkey.common.PrivateFiles;
import dev.halfkey.internal.identity.Identity;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.proto.server.AuditOrigin;
import dev.halfkey.proto.server.BackupHead;
import dev.halfkey.proto.server.ServerSecrets;
import dev.halfkey.server.internal.database.AuditHead;
import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.database.Dialect;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.database.SettingsTable;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.database.StoreFailure;
import dev.halfkey.server.internal.database.TagKey;
import dev.halfkey.shaded.protobuf.ByteString;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Makes sure that a key file and a database belong together, and writes whichever is new.
 *
 * <p>A key file whose database names no server is refused: an empty database in place of the real one would revoke
 * nobody, and its backup would replace the good one. A first start therefore announces its new pin in the database
 * before it writes the key file, so that it can be repeated wherever it stops.
 */
final class StoreOpener {
    private final Path dir;
    private final MasterKeyFile keyFile;
    private final boolean sqlite;
    private final Dialect dialect;
    private final SecureRandom random = new SecureRandom();
    private final ShareSealer vault;
    private boolean keyFileSaysTagged;

    StoreOpener(MasterKeyFile keyFile, @Nullable String jdbcUrl) {
        this.dir = keyFile.dir();
        this.keyFile = keyFile;
        this.sqlite = jdbcUrl == null;
        this.dialect = Dialect.of(jdbcUrl, sqliteFile(dir));
        this.vault = new ShareSealer(keyFile, random);
    }

    static Path sqliteFile(Path dir) {
        return dir.resolve("halfkey.db").toAbsolutePath();
    }

    static SigningException wrongKeyFile(Path dir) {
        return new SigningException(
                ErrorCode.DAMAGED_STORE,
                "The database belongs to a server whose master.key is not in " + dir
                        + ". Copy that file from one of its nodes, or restore a backup.");
    }

    static Store throwaway(Dialect empty) {
        SecureRandom random = new SecureRandom();
        ServerSecrets secrets = MasterKeyFile.newSecrets(random).setTagged(true).build();
        // Nothing reads this file, since the sealer has the one master key that the database names.
        MasterKeyFile absent = new MasterKeyFile(Path.of(UUID.randomUUID().toString()));
        ShareSealer vault = new ShareSealer(absent, random);
        vault.add(secrets.getMasterKeys(0));
        Database database = new Database(empty);
        database.use(tagKey(secrets));
        database.change(Scope.ALL, sql -> {
            Sealing.sealAsFound(sql);
            setOwner(sql, secrets, secrets.getMasterKeys(0));
        });
        return new Store(absent, Identity.from(secrets.getIdentity()), List.of(), database, vault, random);
    }

    Store open() {
        // A node with its key file needs no lock on the folder, which may be a read-only mount.
        return open(sqlite || !keyFile.exists(), () -> {
            boolean isNew = !keyFile.exists();
            return pair(isNew ? create() : Database.openExisting(dialect).orElseThrow(this::emptied), database -> {
                ServerSecrets secrets = isNew ? createSecrets(database) : keyFile.read();
                database.use(tagKey(secrets));
                return database.writeIfNeeded(Scope.ALL, sql -> claim(sql, secrets, secrets.getTagged()));
            });
        });
    }

    Store openForRestore(BackupHead backup) {
        // A plain file that already holds this server's secrets is the operator's own choice.
        if (backup.getKeyFileProtected()
                && !keyFile.isProtected()
                && !(keyFile.exists() && pin(keyFile.read()).equals(pin(backup.getSecrets())))) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "The backup's server protects its master key, and this restore would write it in the clear."
                            + " Give a passphrase or key source for a new master.key.",
                    new MasterKeyFile.WrongForm(MasterKeyFile.Form.PASSPHRASE));
        }
        return open(
                true,
                () -> pair(
                        Database.openExisting(dialect).orElseGet(() -> createForRestore(backup.getSecrets())),
                        database -> {
                            database.use(tagKey(backup.getSecrets()));
                            return database.write(Scope.ALL, sql -> claimForRestore(sql, backup));
                        }));
    }

    private Store open(boolean lockFolder, Supplier<Store> opening) {
        PrivateFiles.clearTemporaries(dir);
        try {
            Store store = lockFolder ? keyFile.exclusively(opening) : opening.get();
            if (!keyFileSaysTagged) {
                recordTagged(store);
            }
            return store;
        } catch (StoreFailure e) {
            throw e.forOperator();
        }
    }

    /** Until the key file says that the rows have tags, whoever removes them all gets any rows tagged as found. */
    private void recordTagged(Store store) {
        try {
            store.database().awaitDurable();
            keyFile.exclusively(() -> {
                keyFile.write(keyFile.read().toBuilder().setTagged(true).build());
                return true;
            });
        } catch (SigningException | StoreFailure e) {
            LoggerFactory.getLogger(StoreOpener.class)
                    .warn(
                            "{} does not record that the database's rows have tags, so their removal would go"
                                    + " unnoticed. Open the server once with a copy that can be written, and use"
                                    + " that copy. {}",
                            keyFile.path(),
                            e.getMessage());
        }
    }

    private Store pair(Database database, Function<Database, ServerSecrets> claim) {
        try {
            ServerSecrets secrets = claim.apply(database);
            keyFileSaysTagged = secrets.getTagged();
            List<Pin> former =
                    secrets.getFormerPinsList().stream().map(Pin::new).toList();
            return new Store(keyFile, Identity.from(secrets.getIdentity()), former, database, vault, random);
        } catch (RuntimeException e) {
            database.close();
            throw e;
        }
    }

    private Database create() {
        if (sqlite) {
            try {
                PrivateFiles.createIfAbsent(sqliteFile(dir));
            } catch (IOException e) {
                throw FileErrors.of(ErrorCode.DAMAGED_STORE, "create", sqliteFile(dir), e);
            }
        }
        return new Database(dialect);
    }

    /**
     * The key file comes first, so that no start after a crash takes the folder for a new server's, and so that no row
     * which appears in the new tables passes for one of release 1.0.0.
     */
    private Database createForRestore(ServerSecrets restored) {
        ServerSecrets held = keyFile.exists() ? keyFile.read() : restored;
        if (!pin(held).equals(pin(restored))) {
            throw anotherServer();
        }
        if (!keyFile.exists() || !held.getTagged()) {
            keyFile.write(held.toBuilder().setTagged(true).build());
        }
        return create();
    }

    private ServerSecrets createSecrets(Database database) {
        ServerSecrets secrets = MasterKeyFile.newSecrets(random).setTagged(true).build();
        database.use(tagKey(secrets));
        database.change(Scope.ALL, sql -> {
            if (SettingsTable.get(sql, SettingsTable.PIN).isPresent() || !isUnused(sql)) {
                throw wrongKeyFile(dir);
            }
            SettingsTable.put(sql, SettingsTable.NEW_PIN, pin(secrets));
            startAfresh(sql);
        });
        keyFile.write(secrets);
        return secrets;
    }

    /** Checks the pair, and tags the rows of a database that has never had tags. */
    private ServerSecrets claim(Sql sql, ServerSecrets held, boolean hadTags) {
        Optional<String> owner = SettingsTable.get(sql, SettingsTable.PIN);
        String expected =
                owner.or(() -> SettingsTable.get(sql, SettingsTable.NEW_PIN)).orElseThrow(this::emptied);
        if (!expected.equals(pin(held))) {
            throw wrongKeyFile(dir);
        }
        if (owner.isEmpty()) {
            setOwner(sql, held, held.getMasterKeys(0));
        }
        vault.requireCurrentKey(sql);
        if (!hadTags && !AuditHead.exists(sql)) {
            Sealing.sealFirstRelease(sql);
        }
        return held;
    }

    private ServerSecrets claimForRestore(Sql sql, BackupHead backup) {
        ServerSecrets restored = backup.getSecrets();
        Optional<String> owner = SettingsTable.get(sql, SettingsTable.PIN);
        boolean sameServer = owner.equals(Optional.of(pin(restored)));
        boolean unused = isUnused(sql);
        ServerSecrets held = keyFile.exists() ? keyFile.read() : null;
        if (held == null || !pin(held).equals(pin(restored))) {
            // A key file is replaced only if this very database shows that it guards nothing.
            if (held == null ? !unused && !sameServer : !unused || !owner.equals(Optional.of(pin(held)))) {
                throw anotherServer();
            }
            // The backup says whether the rows had tags only if no key file is here to say so.
            held = restored.toBuilder().setTagged(backup.getTagged()).build();
            keyFile.write(held);
        }
        if (owner.isEmpty() || (unused && !sameServer)) {
            // A backup can hold an old master key too, which must not pass for one that is being rotated away from.
            setOwner(
                    sql,
                    held,
                    held.getMasterKeys(
                            held.getMasterKeysList().equals(restored.getMasterKeysList())
                                    ? held.getMasterKeysCount() - 1
                                    : 0));
        }
        if (unused && !sameServer && (owner.isPresent() || AuditTable.lastId(sql) == 0)) {
            startAfresh(sql);
        }
        claim(sql, held, held.getTagged());
        TableCheck.requireFitForRestore(sql);
        RestoreState.begin(sql, backup.getCreatedMillis());
        return held;
    }

    private static boolean isUnused(Sql sql) {
        return sql.one(
                        "SELECT 1 FROM clients UNION ALL SELECT 1 FROM keys UNION ALL SELECT 1 FROM sharings LIMIT 1",
                        Sql.Columns::count)
                .isEmpty();
    }

    /**
     * Starts the proof of a database that is new or was another server's. Whoever can write to it can make it look so,
     * and therefore no row that allows anything is kept, and no entry counts as written by this server.
     */
    private static void startAfresh(Sql sql) {
        TaggedTables.ALL.forEach(entry -> entry.table().delete(sql, ""));
        // These entries date the policy, and a late one would keep the backup's policy out.
        sql.update("DELETE FROM audit WHERE action = ?", PolicyTable.ACTION);
        // Hourly limits look for signatures by their ordinal.
        sql.update("UPDATE audit SET origin = ?, ordinal = 0", AuditOrigin.FOUND.getNumber());
        Sealing.sealAsFound(sql);
    }

    private static void setOwner(Sql sql, ServerSecrets secrets, ByteString masterKey) {
        SettingsTable.put(sql, SettingsTable.PIN, pin(secrets));
        SettingsTable.remove(sql, SettingsTable.NEW_PIN);
        RestoreState.forget(sql);
        ShareSealer.setCurrent(sql, masterKey);
    }

    private SigningException emptied() {
        String start = "The folder " + dir + " has a master key, but ";
        if (sqlite && Files.notExists(sqliteFile(dir))) {
            return new SigningException(
                    ErrorCode.DAMAGED_STORE,
                    start + "no halfkey.db. Give the URL of its PostgreSQL database, or restore a backup.",
                    new Store.NoSqliteFile());
        }
        return new SigningException(
                ErrorCode.DAMAGED_STORE,
                start + "the database is empty. Check that it is the right database, or restore a backup.");
    }

    private SigningException anotherServer() {
        return new SigningException(
                ErrorCode.BAD_INPUT,
                "The backup comes from another server than the one in " + dir
                        + ", or the database is in use under another identity. Restore it into a new folder and an"
                        + " empty database.");
    }

    /** The identity stays through every rotation and is in every backup, so tags outlive both. */
    private static TagKey tagKey(ServerSecrets secrets) {
        return TagKey.derive(secrets.getIdentity().getSeed());
    }

    private static String pin(ServerSecrets secrets) {
        return Identity.from(secrets.getIdentity()).pin().toString();
    }
}
