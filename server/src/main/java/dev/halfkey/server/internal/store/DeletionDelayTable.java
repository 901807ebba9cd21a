package dev.halfkey.server.internal.store;

import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.shaded.protobuf.ByteString;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** The waiting periods on deletion. Its rows have no tags, since whoever can edit it can erase the shares too. */
public final class DeletionDelayTable {
    /** How long a deletion stays allowed once its wait is over. A forgotten request must not end the protection. */
    public static final Duration WINDOW = Duration.ofDays(7);

    /**
     * A key's waiting period, and the last request that started it.
     *
     * @param askedBy the TLS key that asked, or empty
     */
    public record Delay(long millis, long askedMillis, ByteString askedBy) {
        /** Returns when the wait ends, if this TLS key has asked and the request has not lapsed. */
        public Optional<Instant> due(ByteString ownerPin, long now) {
            long due = askedMillis + millis;
            return !askedBy.isEmpty() && askedBy.equals(ownerPin) && now <= due + WINDOW.toMillis()
                    ? Optional.of(Instant.ofEpochMilli(due))
                    : Optional.empty();
        }
    }

    private static final String ONE = " WHERE creator = ? AND key_id = ?";

    private DeletionDelayTable() {}

    /** Finds a key's waiting period. */
    public static Optional<Delay> find(Sql sql, KeyId key) {
        return sql.one(
                "SELECT delay, asked_at, asked_by FROM deletion_delays" + ONE,
                row -> new Delay(row.number(), row.number(), row.bytes()),
                key.creator(),
                key.id());
    }

    /** Sets a key's waiting period, and cancels any request. Zero removes it. */
    public static void put(Sql sql, KeyId key, long millis) {
        sql.update("DELETE FROM deletion_delays" + ONE, key.creator(), key.id());
        if (millis > 0) {
            sql.update(
                    "INSERT INTO deletion_delays VALUES (?, ?, ?, 0, ?)",
                    key.creator(),
                    key.id(),
                    millis,
                    ByteString.EMPTY);
        }
    }

    /** Starts the wait. */
    public static void ask(Sql sql, KeyId key, ByteString ownerPin, long now) {
        sql.update(
                "UPDATE deletion_delays SET asked_at = ?, asked_by = ?" + ONE, now, ownerPin, key.creator(), key.id());
    }
}
