package dev.halfkey.server.internal.store;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.proto.server.KeyControls;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.store.TaggedTable.Stored;
import dev.halfkey.shaded.protobuf.ByteString;
import java.sql.SQLException;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The table of keys: what all the sharings of a key have in common. {@link SharingTable} reads it. */
public final class KeyTable {
    private static final String TAGGED = "k.creator, k.id, k.owner, k.name, k.public_key, k.imported, k.created_at,"
            + " k.deleted, k.disabled, k.signatures, k.lock_reason, k.lock_gated, k.epoch, k.min_epoch, k.unlocks,"
            + " k.strikes, k.mark, k.mark_expires_at, k.decryptions, k.earlier_failures, k.unlogged, k.usage,"
            + " k.presign_epoch, k.watermarks, k.per_hour";
    static final String COLUMNS = TAGGED + ", k.tag";

    /** Each row is read as a sharing that has only its key's fields. */
    static final TaggedTable<SharingRow> KEYS = new TaggedTable<>(
            TaggedTable.Sum.KEYS,
            "keys AS k",
            List.of("creator", "id"),
            TAGGED,
            KeyTable::readColumns,
            key -> List.of(key.getCreator(), key.getKeyId()),
            KeyTable::tag,
            key -> "the key " + key.getOwner() + "/" + key.getKeyName());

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
        ByteString tag = tag(key.toBuilder().clearControls().build()).compute(sql);
        sql.update(
                "INSERT INTO keys (creator, id, owner, name, public_key, imported, created_at, deleted, tag)"
                        + " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                key.getCreator(),
                key.getKeyId(),
                key.getOwner(),
                key.getKeyName(),
                key.getPublicKey(),
                key.getImported(),
                key.getCreatedMillis(),
                key.getDeleted(),
                tag);
        KEYS.added(sql, key, tag);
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
        changeControls(sql, key, old -> controls);
    }

    /** Does the same without reading the row again, for a key that was read in this transaction. */
    public static void setControls(Sql sql, SharingRow key, KeyControls controls) {
        ByteString old = tag(key).compute(sql);
        if (!write(sql, key.toBuilder().setControls(controls).build(), old, !controls.getTampered())) {
            setControls(sql, KeyId.of(key), controls);
        }
    }

    /** Ends a decryption lease, and tells whether this holder still had it. */
    public static boolean releaseLease(Sql sql, KeyId key, String holder) {
        return changeControls(
                sql,
                key,
                old -> old.getLeaseHolder().equals(holder)
                        ? old.toBuilder()
                                .clearLeaseHolder()
                                .clearLeaseExpiresMillis()
                                .build()
                        : old);
    }

    /** Puts off the expiry of a decryption lease, if this holder still has it. */
    public static void renewLease(Sql sql, KeyId key, String holder, long leaseMillis) {
        changeControls(
                sql,
                key,
                old -> old.getLeaseHolder().equals(holder)
                        ? old.toBuilder()
                                .setLeaseExpiresMillis(sql.now() + leaseMillis)
                                .build()
                        : old);
    }

    /** Records that a key's signatures up to this number may have no row in the audit log. */
    public static void markUnlogged(Sql sql, KeyId key, long ordinal) {
        changeControls(
                sql,
                key,
                old -> old.toBuilder()
                        .setUnlogged(Math.max(old.getUnlogged(), ordinal))
                        .build());
    }

    /** Makes every node refuse the presignatures that it holds for a key, even if the key later signs again. */
    public static void voidPresignatures(Sql sql, KeyId key) {
        changeControls(
                sql,
                key,
                old -> old.toBuilder()
                        .setPresignEpoch(old.getPresignEpoch() + 1)
                        .build());
    }

    /** Erases the shares of all a key's sharings and frees their names. The database must be scrubbed afterwards. */
    public static void delete(Sql sql, KeyId key) {
        GenerationTable.PLACES.delete(
                sql,
                "WHERE (client, sharing_id) IN (SELECT client, id FROM sharings WHERE creator = ? AND key_id = ?)",
                key.creator(),
                key.id());
        voidPresignatures(sql, key);
        setDeleted(sql, key, true);
    }

    /** Sets whether a key counts as deleted. */
    public static void setDeleted(Sql sql, KeyId key, boolean deleted) {
        change(sql, key, "deleted = ?", List.of(deleted), row -> row.setDeleted(deleted));
    }

    /** Sets a key's owner, and the name by which the owner and the operator know it. No share is bound to them. */
    public static void setOwner(Sql sql, KeyId key, String owner, String name) {
        change(
                sql,
                key,
                "owner = ?, name = ?",
                List.of(owner, name),
                row -> row.setOwner(owner).setKeyName(name));
    }

    static void remove(Sql sql, KeyId key) {
        count(sql, key.creator(), -KEYS.delete(sql, ONE, key.creator(), key.id()));
    }

    /** Gives a row a valid tag, whatever it holds. Nothing is known of the audit rows of its signatures so far. */
    static void seal(Sql sql, Stored<SharingRow> stored, boolean disable) {
        SharingRow.Builder key = stored.row().toBuilder();
        KeyControls old = key.getControls();
        key.getControlsBuilder().setUnlogged(old.getSignatures()).setDisabled(disable || old.getDisabled());
        write(sql, key.build(), stored.tag(), true);
    }

    /** Reads {@link #COLUMNS}. A key whose tag is wrong reads as disabled. */
    static SharingRow.Builder read(Sql sql, Sql.Columns row) throws SQLException {
        Stored<SharingRow> stored = KEYS.read(sql, row);
        SharingRow.Builder key = stored.row().toBuilder();
        if (!stored.authentic()) {
            key.getControlsBuilder().setDisabled(true).setTampered(true);
        }
        return key;
    }

    /** Tells whether the row changed. One whose tag was wrong does not get a valid one. */
    private static boolean changeControls(Sql sql, KeyId key, UnaryOperator<KeyControls> change) {
        for (Stored<SharingRow> old : KEYS.find(sql, key.creator(), key.id())) {
            KeyControls controls = change.apply(old.row().getControls());
            if (!controls.equals(old.row().getControls())) {
                SharingRow changed = old.row().toBuilder().setControls(controls).build();
                if (!write(sql, changed, old.tag(), old.authentic() && !controls.getTampered())) {
                    throw new SigningException(
                            ErrorCode.DAMAGED_STORE, KEYS.describeChange(changed) + " " + RowTag.WAY_OUT);
                }
                return true;
            }
        }
        return false;
    }

    /** Writes a key's controls if its row still has this tag, and tells whether it had. */
    private static boolean write(Sql sql, SharingRow key, ByteString oldTag, boolean authentic) {
        KeyControls controls = key.getControls();
        ByteString tag = authentic ? tag(key).compute(sql) : ByteString.EMPTY;
        int rows = sql.update(
                "UPDATE keys SET disabled = ?, signatures = ?, lock_reason = ?, lock_gated = ?, epoch = ?,"
                        + " min_epoch = ?, unlocks = ?, strikes = ?, mark = ?, mark_expires_at = ?, per_hour = ?,"
                        + " decryptions = ?, earlier_failures = ?, unlogged = ?, usage = ?, presign_epoch = ?,"
                        + " watermarks = ?, tag = ?" + ONE
                        + " AND (tag = ? OR tag IS NULL)",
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
                controls.getUnlogged(),
                controls.getUsage(),
                controls.getPresignEpoch(),
                controls.getWatermarks(),
                tag,
                key.getCreator(),
                key.getKeyId(),
                oldTag);
        if (rows > 0) {
            KEYS.removed(sql, key, oldTag);
            KEYS.added(sql, key, tag);
        }
        return rows > 0;
    }

    /** Changes columns other than the controls. A row whose tag was wrong keeps that tag. */
    private static void change(
            Sql sql, KeyId key, String assignments, List<Object> values, UnaryOperator<SharingRow.Builder> change) {
        for (Stored<SharingRow> old : KEYS.find(sql, key.creator(), key.id())) {
            sql.update(
                    "UPDATE keys SET " + assignments + ONE,
                    Stream.concat(values.stream(), Stream.of(key.creator(), key.id()))
                            .toArray());
            if (old.authentic()) {
                KEYS.seal(sql, change.apply(old.row().toBuilder()).build());
            }
        }
    }

    /** The controls count as one value, so that a later release can add one without changing the tags of old rows. */
    private static RowTag tag(SharingRow key) {
        return RowTag.of(
                "keys",
                key.getCreator(),
                key.getKeyId(),
                key.getOwner(),
                key.getKeyName(),
                key.getPublicKey(),
                key.getImported(),
                key.getCreatedMillis(),
                key.getDeleted(),
                key.getControls().toByteString());
    }

    private static SharingRow readColumns(Sql.Columns row) throws SQLException {
        SharingRow.Builder sharing = SharingRow.newBuilder();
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
                .setEarlierFailures(row.count())
                .setUnlogged(row.number())
                .setUsage(row.bytes())
                .setPresignEpoch(row.number())
                .setWatermarks(row.bytes());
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
