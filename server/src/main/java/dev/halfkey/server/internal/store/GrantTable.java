package dev.halfkey.server.internal.store;

import dev.halfkey.proto.server.GrantRow;
import dev.halfkey.server.internal.database.Sql;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** The table of grants. {@link Grants} says what a row means, and checks its tag. */
public final class GrantTable {
    private static final String COLUMNS = "client, sharing_id, creator, key_id, user_pin, owner_pin, offer, ended, tag";
    private static final String SELECT = "SELECT " + COLUMNS + " FROM grants";

    /** An ended row has no tag. The server erases the shares before it writes one, so one beside shares is forged. */
    private static final String ENDED = " WHERE ended AND NOT EXISTS (SELECT 1 FROM generations g"
            + " WHERE g.client = grants.client AND g.sharing_id = grants.sharing_id)";

    private GrantTable() {}

    /** Finds the grant of a sharing, ended or not. */
    public static Optional<GrantRow> find(Sql sql, SharingId sharing) {
        return sql.one(
                SELECT + " WHERE client = ? AND sharing_id = ?", GrantTable::read, sharing.client(), sharing.id());
    }

    /** Tells whether a sharing was taken away or replaced. */
    public static boolean isEnded(Sql sql, SharingId sharing) {
        return sql.one(
                        SELECT + ENDED + " AND client = ? AND sharing_id = ?",
                        GrantTable::read,
                        sharing.client(),
                        sharing.id())
                .isPresent();
    }

    /** Tells whether a client has ever had a grant of a key. */
    public static boolean wasEverGranted(Sql sql, KeyId key, String client) {
        return sql.one(
                        "SELECT 1 FROM grants WHERE client = ? AND creator = ? AND key_id = ? LIMIT 1",
                        Sql.Columns::count,
                        client,
                        key.creator(),
                        key.id())
                .isPresent();
    }

    /** Lists the ended grants that follow one. The default row precedes all. */
    public static List<GrantRow> endedAfter(Sql sql, GrantRow last, int count) {
        return sql.list(
                SELECT + ENDED + " AND (client, sharing_id) > (?, ?) ORDER BY client, sharing_id LIMIT ?",
                GrantTable::read,
                last.getClient(),
                last.getSharingId(),
                count);
    }

    /** Records that a sharing has ended. Such a row allows nothing, and so needs no tag. */
    public static void putEnded(Sql sql, SharingId sharing, KeyId key) {
        put(sql, about(sharing, key).setEnded(true).build());
    }

    /** Starts the row of a sharing. */
    public static GrantRow.Builder about(SharingId sharing, KeyId key) {
        return GrantRow.newBuilder()
                .setClient(sharing.client())
                .setSharingId(sharing.id())
                .setCreator(key.creator())
                .setKeyId(key.id());
    }

    static void put(Sql sql, GrantRow grant) {
        sql.update(
                "INSERT INTO grants (" + COLUMNS + ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
                        + " ON CONFLICT (client, sharing_id) DO UPDATE SET creator = excluded.creator,"
                        + " key_id = excluded.key_id, user_pin = excluded.user_pin, owner_pin = excluded.owner_pin,"
                        + " offer = excluded.offer, ended = excluded.ended, tag = excluded.tag",
                grant.getClient(),
                grant.getSharingId(),
                grant.getCreator(),
                grant.getKeyId(),
                grant.getUserPin(),
                grant.getOwnerPin(),
                grant.getOffer(),
                grant.getEnded(),
                grant.getTag());
    }

    private static GrantRow read(Sql.Columns row) throws SQLException {
        return GrantRow.newBuilder()
                .setClient(row.text())
                .setSharingId(row.bytes())
                .setCreator(row.text())
                .setKeyId(row.bytes())
                .setUserPin(row.bytes())
                .setOwnerPin(row.bytes())
                .setOffer(row.bytes())
                .setEnded(row.flag())
                .setTag(row.bytes())
                .build();
    }
}
