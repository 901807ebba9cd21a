package dev.halfkey.server.internal.store;

import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.shaded.protobuf.ByteString;

/** The fingerprints of the backups written from this database, by which it knows them without their passphrases. */
public final class BackupTable {
    private BackupTable() {}

    /** Records a backup. */
    public static void add(Sql sql, ByteString fingerprint) {
        sql.update("INSERT INTO backups VALUES (?)", fingerprint);
    }

    /** Tells whether a backup was written from here. */
    public static boolean contains(Sql sql, ByteString fingerprint) {
        return sql.one("SELECT 1 FROM backups WHERE fingerprint = ?", Sql.Columns::count, fingerprint)
                .isPresent();
    }
}
