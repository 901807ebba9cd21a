package dev.halfkey.server.internal.store;

import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.database.TagKey;
import dev.halfkey.shaded.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * Authenticates one row. A tag proves that the server once wrote the row. It does not prove that the row is the latest,
 * or that none was deleted.
 */
public final class RowTag {
    /** What an operator can do about any changed row. */
    public static final String WAY_OUT = "The server's operator must run 'halfkey-server audit --verify'.";

    private final String table;
    private final @Nullable Object[] columns;

    private RowTag(String table, @Nullable Object[] columns) {
        this.table = table;
        this.columns = columns;
    }

    /** Describes a row by its table, its primary key and every other column that matters. */
    public static RowTag of(String table, @Nullable Object... columns) {
        return new RowTag(table, columns);
    }

    /** Returns the tag to store with the row. */
    public ByteString compute(Sql sql) {
        return sql.tagKey().tag(table, columns);
    }

    /** Tells whether a stored tag is this row's. */
    public boolean matches(Sql sql, ByteString stored) {
        return TagKey.areEqual(compute(sql), stored);
    }

    /** Says that a row's tag does not match. */
    public static String describeChange(String row) {
        return "The database's row for " + row + " was changed without the master key.";
    }
}
