package dev.halfkey.server.internal.store;

import dev.halfkey.proto.server.KeyControls;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.server.internal.database.Sql;
import java.sql.SQLException;

/** The table of keys: what all the sharings of a key have in common. {@link SharingTable} reads it. */
public final class KeyTable {
    static final String COLUMNS = "k.creator, k.id, k.owner, k.name, k.public_key, k.imported, k.created_at, k.deleted,"
            + " k.disabled, k.signatures, k.lock_reason, k.lock_gated, k.epoch, k.min_epoch, k.unlocks, k.strikes,"
            + " k.mark, k.mark_expires_at, k.decryptions, k.earlier_failures, k.per_hour";
    private static final String ONE = " WHERE creator = ? AND id = ?";

    private KeyTable() {}

    /** Fills in what a key's first sharing leaves empty: its client created and owns the key, under its id and name. */
    public static SharingRow withDefaults(SharingRow sharing) {
        if (!sharing.getCreator().isEmpty()) {
            return sharing;
        }
        return sharing.toBuilder()
                .setCreator(sharing.getClient())
                .setKeyId(sharing.getId())
                .setOwner(sharing.getClient())
                .setKeyName(sharing.getName())
                .build();
    }

    /** Adds a key with one sharing, and with controls that refuse nothing. */
    public static void insert(Sql sql, SharingRow first) {
        SharingRow key = withDefaults(first);
        sql.update(
                "INSERT INTO keys (creator, id, owner, name, public_key, imported, created_at, deleted)"
                        + " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                key.getCreator(),
                key.getKeyId(),
                key.getOwner(),
                key.getKeyName(),
                key.getPublicKey(),
                key.getImported(),
                key.getCreatedMillis(),
                key.getDeleted());
        count(sql, key.getCreator(), 1);
        SharingTable.insert(sql, key);
    }

    /** Counts the keys that are not deleted. */
    public static long liveCount(Sql sql) {
        return sql.one("SELECT COUNT(*) FROM keys WHERE NOT deleted", Sql.Columns::number)
                .orElseThrow();
    }

    /** Replaces a key's controls. */
    public static void setControls(Sql sql, KeyId key, KeyControls controls) {
        sql.update(
                "UPDATE keys SET disabled = ?, signatures = ?, lock_reason = ?, lock_gated = ?, epoch = ?,"
                        + " min_epoch = ?, unlocks = ?, strikes = ?, mark = ?, mark_expires_at = ?, per_hour = ?,"
                        + " decryptions = ?, earlier_failures = ?" + ONE,
                controls.getDisabled(),
                controls.getSignatures(),
                controls.getLockReason(),
                controls.getLockMayHaveLeaked(),
                controls.getEpoch(),
                controls.getMinEpoch(),
                controls.getUnlocks(),
                controls.getStrikes(),
                controls.getLeaseHolder(),
                controls.getLeaseExpiresMillis(),
                controls.hasPerHour() ? controls.getPerHour() : null,
                controls.getDecryptions(),
                controls.getEarlierFailures(),
                key.creator(),
                key.id());
    }

    /** Ends a decryption lease, and tells whether this holder still had it. */
    public static boolean releaseLease(Sql sql, KeyId key, String holder) {
        String statement = "UPDATE keys SET mark = '', mark_expires_at = 0" + ONE + " AND mark = ?";
        return sql.update(statement, key.creator(), key.id(), holder) > 0;
    }

    /** Puts off the expiry of a decryption lease, if this holder still has it. */
    public static void renewLease(Sql sql, KeyId key, String holder, long leaseMillis) {
        sql.update(
                "UPDATE keys SET mark_expires_at = $now + ?" + ONE + " AND mark = ?",
                leaseMillis,
                key.creator(),
                key.id(),
                holder);
    }

    /** Erases the shares of all a key's sharings and frees their names. The database must be scrubbed afterwards. */
    public static void delete(Sql sql, KeyId key) {
        sql.update(
                "DELETE FROM generations WHERE (client, sharing_id) IN"
                        + " (SELECT client, id FROM sharings WHERE creator = ? AND key_id = ?)",
                key.creator(),
                key.id());
        setDeleted(sql, key, true);
    }

    /** Sets whether a key counts as deleted. */
    public static void setDeleted(Sql sql, KeyId key, boolean deleted) {
        sql.update("UPDATE keys SET deleted = ?" + ONE, deleted, key.creator(), key.id());
    }

    /** Sets a key's owner, and the name by which the owner and the operator know it. No share is bound to them. */
    public static void setOwner(Sql sql, KeyId key, String owner, String name) {
        sql.update("UPDATE keys SET owner = ?, name = ?" + ONE, owner, name, key.creator(), key.id());
    }

    static void remove(Sql sql, KeyId key) {
        count(sql, key.creator(), -sql.update("DELETE FROM keys" + ONE, key.creator(), key.id()));
    }

    /** Reads {@link #COLUMNS} into a sharing. */
    static SharingRow read(Sql.Columns row, SharingRow.Builder sharing) throws SQLException {
        sharing.setCreator(row.text())
                .setKeyId(row.bytes())
                .setOwner(row.text())
                .setKeyName(row.text())
                .setPublicKey(row.bytes())
                .setImported(row.flag())
                .setCreatedMillis(row.number())
                .setDeleted(row.flag());
        KeyControls.Builder controls = KeyControls.newBuilder()
                .setDisabled(row.flag())
                .setSignatures(row.number())
                .setLockReason(row.text())
                .setLockMayHaveLeaked(row.flag())
                .setEpoch(row.count())
                .setMinEpoch(row.count())
                .setUnlocks(row.count())
                .setStrikes(row.count())
                .setLeaseHolder(row.text())
                .setLeaseExpiresMillis(row.number())
                .setDecryptions(row.number())
                .setEarlierFailures(row.count());
        long perHour = row.number();
        if (!row.wasNull()) {
            controls.setPerHour(perHour);
        }
        return sharing.setControls(controls).build();
    }

    private static void count(Sql sql, String creator, int change) {
        sql.update(
                "INSERT INTO key_counts VALUES (?, ?)"
                        + " ON CONFLICT (creator) DO UPDATE SET total = key_counts.total + excluded.total",
                creator,
                change);
    }
}
