package dev.halfkey.server.internal.store;

import dev.halfkey.server.internal.database.Sql;
import java.util.Map;
import java.util.stream.Collectors;

/** When each client was last seen by any node. The times decide nothing, and are rows of the settings table. */
public final class LastSeenTable {
    private static final String PREFIX = "seen:";

    private LastSeenTable() {}

    /** Records a time, unless a later one is known. */
    public static void raise(Sql sql, String client, long millis) {
        sql.update(
                "INSERT INTO settings (name, value) VALUES (?, ?) ON CONFLICT (name) DO UPDATE"
                        + " SET value = excluded.value"
                        + " WHERE CAST(settings.value AS BIGINT) < CAST(excluded.value AS BIGINT)",
                PREFIX + client,
                Long.toString(millis));
    }

    /** Returns the times in milliseconds, by client. */
    public static Map<String, Long> all(Sql sql) {
        return sql
                .list(
                        "SELECT name, CAST(value AS BIGINT) FROM settings WHERE name LIKE ?",
                        row -> Map.entry(row.text().substring(PREFIX.length()), row.number()),
                        PREFIX + "%")
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
