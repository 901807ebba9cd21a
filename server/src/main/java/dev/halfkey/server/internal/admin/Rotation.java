package dev.halfkey.server.internal.admin;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.internal.seal.SealingKey;
import dev.halfkey.proto.server.GenerationRow;
import dev.halfkey.proto.server.ServerSecrets;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.KeyProtection;
import dev.halfkey.server.internal.store.ShareSealer;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.Store;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Replaces the master key while the server runs. The new key is in the key file before any share is sealed under it,
 * and the old one stays until none is, so a rotation can stop anywhere and be run again. A damaged share stays as
 * it is, and so does the key that sealed it, without which the share could never be salvaged.
 */
public record Rotation(Store store) {
    /** Adds a new key to the key file, unless a rotation to its last is yet to be finished. Tells whether it did. */
    public boolean stage() {
        return store.keyFile().exclusively(() -> {
            ServerSecrets secrets = store.keyFile().read();
            boolean finished = store.database().read(sql -> isFinished(sql, last(secrets)));
            if (finished) {
                store.keyFile()
                        .write(secrets.toBuilder()
                                .addMasterKeys(store.randomBytes(SealingKey.LENGTH))
                                .build());
            }
            return finished;
        });
    }

    /**
     * Seals every share under the last key of the key file, erases the others, and reports damaged shares.
     *
     * @return false if that key already sealed new shares, so that this only finished an earlier rotation
     */
    public boolean rotate() {
        ByteString before = store.database().read(ShareSealer::current);
        if (!store.database().isShared()) {
            stage();
        }
        ByteString target = store.keyFile().exclusively(this::switchOver);
        List<String> damaged = new ArrayList<>();
        Pages.sharings(
                store.database(), page -> damaged.addAll(store.database().write(Scope.ALL, sql -> reseal(sql, page))));
        boolean erased = store.keyFile().exclusively(() -> retire(target));
        store.database().change(Scope.of(""), sql -> Control.record(sql, "rotate", "", "master key"));
        store.database().scrub();
        DamagedKeys.report(
                damaged,
                "Every other share is under the new master key. An old key stays in "
                        + store.keyFile().path()
                        + " while a damaged share is under it: restore a backup to repair that, then rotate again.");
        if (!erased) {
            throw new SigningException(
                    ErrorCode.DAMAGED_STORE,
                    "Every key's share is under the new master key, but an old key stays in "
                            + store.keyFile().path()
                            + ", because the database has a share that belongs to no key. Run 'halfkey-server audit"
                            + " --verify', and then restore a backup into a new folder.");
        }
        return !ShareSealer.idOf(target).equals(before);
    }

    /** Replaces the protection of the key file, or removes it if given null. The master keys stay. */
    public void protect(@Nullable KeyProtection protection) {
        String form = store.keyFile().protect(protection).name().toLowerCase(Locale.ROOT);
        store.database().change(Scope.of(""), sql -> Control.record(sql, "protect", "", form));
    }

    private ByteString switchOver() {
        ServerSecrets secrets = store.keyFile().read();
        if (secrets.getMasterKeysCount() == 1) {
            throw Control.bad("Other nodes would lack the new key. Stage a new master key, copy "
                    + store.keyFile().path() + " to every node, then rotate.");
        }
        ByteString target = last(secrets);
        // Every write shares this scope, so none that chose the old key can commit after it.
        store.database().change(Scope.ALL, sql -> ShareSealer.setCurrent(sql, target));
        return target;
    }

    /** Returns the names of the keys that are damaged. */
    private List<String> reseal(Sql sql, List<SharingRow> keys) {
        Set<String> damaged = new LinkedHashSet<>();
        ByteString current = ShareSealer.current(sql);
        for (SharingRow key : keys) {
            SharingId id = SharingId.of(key);
            for (GenerationRow row : GenerationTable.of(sql, id)) {
                byte[] share = store.vault().tryOpen(sql, key, row).orElse(null);
                if (share == null) {
                    damaged.add(DamagedKeys.name(key));
                    continue;
                }
                if (!row.getMasterKeyId().equals(current)) {
                    GenerationTable.replaceShare(sql, id, store.vault().seal(sql, key, row.toBuilder(), share));
                }
                Arrays.fill(share, (byte) 0);
            }
        }
        return List.copyOf(damaged);
    }

    /** Erases the keys before this one that seal nothing, and tells whether that was all of them. */
    private boolean retire(ByteString target) {
        if (!store.database().read(sql -> isFinished(sql, target))) {
            throw new SigningException(
                    ErrorCode.BUSY, "Another rotation overtook this one, so every master key was kept. Run it again.");
        }
        ServerSecrets secrets = store.keyFile().read();
        List<ByteString> keys = secrets.getMasterKeysList();
        List<ByteString> inUse = store.database().read(GenerationTable::masterKeysInUse);
        // A share whose record of its master key is damaged could be under any of them.
        boolean unknown = !keys.stream().map(ShareSealer::idOf).toList().containsAll(inUse);
        List<ByteString> kept = keys.stream()
                .filter(key ->
                        unknown || keys.indexOf(key) >= keys.indexOf(target) || inUse.contains(ShareSealer.idOf(key)))
                .toList();
        // A key must not be erased on the strength of a commit that a failover could take back.
        store.database().awaitDurable();
        store.keyFile()
                .write(secrets.toBuilder()
                        .clearMasterKeys()
                        .addAllMasterKeys(kept)
                        .build());
        return kept.indexOf(target) == 0;
    }

    /** Tells whether a master key seals new shares, and every share that is not damaged. */
    private boolean isFinished(Sql sql, ByteString masterKey) {
        ByteString id = ShareSealer.idOf(masterKey);
        if (!ShareSealer.current(sql).equals(id)) {
            return false;
        }
        List<SharingRow> unfinished = new ArrayList<>();
        if (!GenerationTable.masterKeysInUse(sql).stream().allMatch(id::equals)) {
            Pages.sharings(
                    sql,
                    page -> page.stream()
                            .filter(key -> needsResealing(sql, key, id))
                            .forEach(unfinished::add));
        }
        return unfinished.isEmpty();
    }

    private boolean needsResealing(Sql sql, SharingRow key, ByteString masterKeyId) {
        return GenerationTable.of(sql, SharingId.of(key)).stream()
                .anyMatch(row -> !row.getMasterKeyId().equals(masterKeyId)
                        && store.vault().opens(sql, key, row));
    }

    private static ByteString last(ServerSecrets secrets) {
        return secrets.getMasterKeys(secrets.getMasterKeysCount() - 1);
    }
}
