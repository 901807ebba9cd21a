package dev.halfkey.server.internal.admin;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.internal.seal.SealingKey;
import dev.halfkey.proto.server.GenerationRow;
import dev.halfkey.proto.server.KeyRow;
import dev.halfkey.proto.server.ServerSecrets;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.KeyId;
import dev.halfkey.server.internal.store.Scope;
import dev.halfkey.server.internal.store.Sql;
import dev.halfkey.server.internal.store.Store;
import dev.halfkey.server.internal.store.Vault;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Arrays;
import java.util.List;

/**
 * Replaces the master key while the server runs. The new key is in the key file before any share is sealed under it,
 * and the old one stays until none is, so a rotation can stop anywhere and be run again.
 */
public record Rotation(Store store) {
    /** Adds a new key to the key file, unless a rotation to its last is yet to be finished. */
    public void stage() {
        store.keyFile().exclusively(() -> {
            ServerSecrets secrets = store.keyFile().read();
            if (store.database().read(sql -> isFinished(sql, last(secrets)))) {
                store.keyFile()
                        .write(secrets.toBuilder()
                                .addMasterKeys(store.randomBytes(SealingKey.LENGTH))
                                .build());
            }
            return true;
        });
    }

    /** Seals every share under the last key of the key file, and then erases the others. */
    public void rotate() {
        if (!store.database().isShared()) {
            stage();
        }
        ByteString target = store.keyFile().exclusively(this::switchOver);
        Pages.keys(
                store.database(),
                page -> store.database().change(Scope.ALL, sql -> page.forEach(key -> reseal(sql, key))));
        store.keyFile().exclusively(() -> retire(target));
        store.database().change(Scope.of(""), sql -> Control.record(sql, "rotate", "", "master key"));
        store.database().scrub();
    }

    private ByteString switchOver() {
        ServerSecrets secrets = store.keyFile().read();
        if (secrets.getMasterKeysCount() == 1) {
            throw Control.bad("Other nodes would lack the new key. Run 'halfkey-server rotate --stage', copy "
                    + store.keyFile().path() + " to every node, then rotate.");
        }
        ByteString target = last(secrets);
        // Every write shares this scope, so none that chose the old key can commit after it.
        store.database().change(Scope.ALL, sql -> Vault.setCurrent(sql, target));
        return target;
    }

    private void reseal(Sql sql, KeyRow key) {
        KeyId id = KeyId.of(key);
        for (GenerationRow row : GenerationTable.of(sql, id)) {
            if (!row.getMasterKeyId().equals(Vault.current(sql))) {
                byte[] share = store.vault().open(key, row);
                GenerationTable.erase(sql, id, row.getGeneration());
                GenerationTable.insert(sql, id, store.vault().seal(sql, key, row.toBuilder(), share));
                Arrays.fill(share, (byte) 0);
            }
        }
    }

    private boolean retire(ByteString target) {
        if (!store.database().read(sql -> isFinished(sql, target))) {
            throw new SigningException(
                    ErrorCode.BUSY, "Another rotation overtook this one, so every master key was kept. Run it again.");
        }
        ServerSecrets secrets = store.keyFile().read();
        List<ByteString> keys = secrets.getMasterKeysList();
        List<ByteString> kept = keys.subList(keys.indexOf(target), keys.size());
        store.keyFile()
                .write(secrets.toBuilder()
                        .clearMasterKeys()
                        .addAllMasterKeys(kept)
                        .build());
        return true;
    }

    private static boolean isFinished(Sql sql, ByteString masterKey) {
        ByteString id = Vault.idOf(masterKey);
        return Vault.current(sql).equals(id)
                && GenerationTable.masterKeysInUse(sql).stream().allMatch(id::equals);
    }

    private static ByteString last(ServerSecrets secrets) {
        return secrets.getMasterKeys(secrets.getMasterKeysCount() - 1);
    }
}
