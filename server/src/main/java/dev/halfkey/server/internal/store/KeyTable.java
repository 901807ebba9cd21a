package dev.halfkey.server.internal.store;

import dev.halfkey.proto.server.ClientRow;
import dev.halfkey.proto.server.Guard;
import dev.halfkey.proto.server.KeyRow;
import dev.halfkey.proto.wire.Generation;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** The table of keys. It holds no secret. */
public final class KeyTable {
    /**
     * All that decides whether a generation may sign, read at one instant.
     *
     * @param committed whether the generation is a committed one; if not, its epoch and time are 0
     * @param now the database's clock
     */
    public record Standing(
            ClientRow client, KeyRow key, boolean committed, int generationEpoch, long generationMillis, long now) {
        /** Returns the key's guard. */
        public Guard guard() {
            return key.getGuard();
        }
    }

    private static final String COLUMNS = "k.client, k.id, k.name, k.description, k.public_key, k.imported,"
            + " k.created_at, k.deleted, k.disabled, k.signatures, k.lock_reason, k.lock_gated, k.epoch, k.min_epoch,"
            + " k.unlocks, k.strikes, k.mark, k.mark_expires_at, k.decryptions, k.earlier_failures, k.per_hour";
    private static final String SELECT = "SELECT " + COLUMNS + " FROM keys k";
    private static final String STANDING = "SELECT " + ClientTable.COLUMNS + ", " + COLUMNS
            + ", COALESCE(g.position, 0) > 0, g.epoch, g.created_at, $now FROM clients c"
            + " LEFT JOIN keys k ON k.client = c.name AND k.id = ? AND NOT k.deleted"
            + " LEFT JOIN generations g ON g.client = k.client AND g.key_id = k.id AND g.number = ? AND g.id = ?"
            + " WHERE c.name = ?";

    private KeyTable() {}

    /** Reads a client, its key and one generation. The key's row is empty if the key is unknown or deleted. */
    public static Optional<Standing> standing(Sql sql, KeyId key, Generation generation) {
        return sql.one(
                STANDING,
                row -> new Standing(
                        ClientTable.read(row), read(row), row.flag(), row.count(), row.number(), row.number()),
                key.id(),
                generation.getNumber(),
                generation.getId(),
                key.client());
    }

    /** Finds a key, deleted or not. */
    public static Optional<KeyRow> find(Sql sql, KeyId key) {
        return sql.one(SELECT + " WHERE client = ? AND id = ?", KeyTable::read, key.client(), key.id());
    }

    /** Finds the key that has a name now. */
    public static Optional<KeyRow> named(Sql sql, String client, String name) {
        return sql.one(SELECT + " WHERE client = ? AND name = ? AND NOT deleted", KeyTable::read, client, name);
    }

    /** Lists the keys that follow one, deleted ones included. The default row precedes all. */
    public static List<KeyRow> after(Sql sql, KeyRow last, int count) {
        return sql.list(
                SELECT + " WHERE (client, id) > (?, ?) ORDER BY client, id LIMIT ?",
                KeyTable::read,
                last.getClient(),
                last.getId(),
                count);
    }

    /** Adds a key, with a guard that refuses nothing. */
    public static void insert(Sql sql, KeyRow key) {
        sql.update(
                "INSERT INTO keys (client, id, name, description, public_key, imported, created_at, deleted)"
                        + " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                key.getClient(),
                key.getId(),
                key.getName(),
                key.getDescription(),
                key.getPublicKey(),
                key.getImported(),
                key.getCreatedMillis(),
                key.getDeleted());
    }

    /** Replaces a key's guard. */
    public static void setGuard(Sql sql, KeyId key, Guard guard) {
        sql.update(
                "UPDATE keys SET disabled = ?, signatures = ?, lock_reason = ?, lock_gated = ?, epoch = ?,"
                        + " min_epoch = ?, unlocks = ?, strikes = ?, mark = ?, mark_expires_at = ?, per_hour = ?,"
                        + " decryptions = ?, earlier_failures = ? WHERE client = ? AND id = ?",
                guard.getDisabled(),
                guard.getSignatures(),
                guard.getLockReason(),
                guard.getLockGated(),
                guard.getEpoch(),
                guard.getMinEpoch(),
                guard.getUnlocks(),
                guard.getStrikes(),
                guard.getMark(),
                guard.getMarkExpiresMillis(),
                guard.hasPerHour() ? guard.getPerHour() : null,
                guard.getDecryptions(),
                guard.getEarlierFailures(),
                key.client(),
                key.id());
    }

    /** Removes a mark, and tells whether it was still there. */
    public static boolean clearMark(Sql sql, KeyId key, String mark) {
        String statement = "UPDATE keys SET mark = '', mark_expires_at = 0 WHERE client = ? AND id = ? AND mark = ?";
        return sql.update(statement, key.client(), key.id(), mark) > 0;
    }

    /** Puts off the expiry of a mark, if it is still there. */
    public static void renewMark(Sql sql, KeyId key, String mark, long leaseMillis) {
        sql.update(
                "UPDATE keys SET mark_expires_at = $now + ? WHERE client = ? AND id = ? AND mark = ?",
                leaseMillis,
                key.client(),
                key.id(),
                mark);
    }

    /** Marks a key as deleted, which frees its name, or brings it back. */
    public static void setDeleted(Sql sql, KeyId key, boolean deleted) {
        sql.update("UPDATE keys SET deleted = ? WHERE client = ? AND id = ?", deleted, key.client(), key.id());
    }

    /** Forgets a key whose creation never finished. */
    public static void remove(Sql sql, KeyId key) {
        sql.update("DELETE FROM keys WHERE client = ? AND id = ?", key.client(), key.id());
    }

    private static KeyRow read(Sql.Columns row) throws SQLException {
        KeyRow.Builder key = KeyRow.newBuilder()
                .setClient(row.text())
                .setId(row.bytes())
                .setName(row.text())
                .setDescription(row.bytes())
                .setPublicKey(row.bytes())
                .setImported(row.flag())
                .setCreatedMillis(row.number())
                .setDeleted(row.flag());
        Guard.Builder guard = Guard.newBuilder()
                .setDisabled(row.flag())
                .setSignatures(row.number())
                .setLockReason(row.text())
                .setLockGated(row.flag())
                .setEpoch(row.count())
                .setMinEpoch(row.count())
                .setUnlocks(row.count())
                .setStrikes(row.count())
                .setMark(row.text())
                .setMarkExpiresMillis(row.number())
                .setDecryptions(row.number())
                .setEarlierFailures(row.count());
        long perHour = row.number();
        if (!row.wasNull()) {
            guard.setPerHour(perHour);
        }
        return key.setGuard(guard).build();
    }
}
