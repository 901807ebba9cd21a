package dev.halfkey.server.internal.database;

import java.util.Optional;

/** The table of single values. */
public final class SettingsTable {
    /** The pin of the server that the database belongs to. */
    public static final String PIN = "pin";

    /** The pin that a first start is about to write to the key file. */
    public static final String NEW_PIN = "new_pin";

    /** While a restore is unfinished, when its backup was taken. */
    public static final String RESTORING = "restoring";

    /** When the latest of the backups that were restored here was taken. */
    public static final String RESTORED = "restored";

    /** The id of the master key that seals new shares, in hex. */
    public static final String MASTER_KEY = "master_key";

    /** Where a node last listened. */
    public static final String ADDRESS = "address";

    /** When a health check last tried a write. */
    static final String PROBE = "probe";

    private SettingsTable() {}

    /** Reads a value. */
    public static Optional<String> get(Sql sql, String name) {
        return sql.one("SELECT value FROM settings WHERE name = ?", Sql.Columns::text, name);
    }

    /** Sets a value. */
    public static void put(Sql sql, String name, String value) {
        sql.update(
                "INSERT INTO settings VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
                name,
                value);
    }

    /** Removes a value. */
    public static void remove(Sql sql, String name) {
        sql.update("DELETE FROM settings WHERE name = ?", name);
    }
}
