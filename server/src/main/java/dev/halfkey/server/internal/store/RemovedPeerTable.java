package dev.halfkey.server.internal.store;

import dev.halfkey.server.internal.database.Sql;

/** When each peer was last removed. It tells a peer that was removed, perhaps after a theft, from one never pinned. */
public final class RemovedPeerTable {
    private RemovedPeerTable() {}

    /** Records that a peer is being removed. */
    public static void add(Sql sql, String name) {
        sql.update(
                "INSERT INTO removed_peers VALUES (?, $now)"
                        + " ON CONFLICT (name) DO UPDATE SET removed_at = excluded.removed_at",
                name);
    }

    /** Tells whether a peer was removed at this time or later. */
    public static boolean wasRemovedSince(Sql sql, String name, long millis) {
        return sql.one(
                        "SELECT 1 FROM removed_peers WHERE name = ? AND removed_at >= ?",
                        Sql.Columns::count,
                        name,
                        millis)
                .isPresent();
    }
}
