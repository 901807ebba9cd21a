package dev.halfkey.server.internal.store;

import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.server.internal.database.AuditTail.Link;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.database.TagKey;
import dev.halfkey.shaded.protobuf.ByteString;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;

/** A row of the audit log with its place in the proof and its tag, as the database has them. */
record LinkedRow(AuditRow row, Link link, ByteString tag) {
    static final String COLUMNS = AuditTable.COLUMNS + ", chain, previous_id, previous_tag, earlier, tag";

    /** How many rows are read at a time. */
    static final int PAGE = 1000;

    /** Tags a row. */
    static LinkedRow of(Sql sql, AuditRow row, Link link) {
        return new LinkedRow(row, link, RowTag.of("audit", tagged(row, link)).compute(sql));
    }

    /** Returns the value of each of the {@link #COLUMNS}. */
    Object[] values() {
        Object[] tagged = tagged(row, link);
        Object[] values = Arrays.copyOf(tagged, tagged.length + 1);
        values[tagged.length] = tag;
        return values;
    }

    /** Reads the page that starts at an id. */
    static List<LinkedRow> pageFrom(Sql sql, long id) {
        return sql.list(
                "SELECT " + COLUMNS + " FROM audit WHERE id >= ? ORDER BY id LIMIT " + PAGE, LinkedRow::read, id);
    }

    /** Reads the page that follows another. */
    static List<LinkedRow> pageAfter(Sql sql, List<LinkedRow> page) {
        long last = page.get(page.size() - 1).row().getId();
        return last == Long.MAX_VALUE ? List.of() : pageFrom(sql, last + 1);
    }

    static LinkedRow read(Sql.Columns row) throws SQLException {
        return new LinkedRow(
                AuditTable.read(row), new Link(row.count(), row.number(), row.number(), row.number()), row.bytes());
    }

    boolean isAuthentic(Sql sql) {
        return TagKey.areEqual(of(sql, row, link).tag(), tag);
    }

    private static Object[] tagged(AuditRow row, Link link) {
        return new Object[] {
            row.getId(),
            row.getMillis(),
            row.getClient(),
            row.getKey(),
            row.getKeyId(),
            row.getAction(),
            row.getOutcome(),
            row.getDigest(),
            row.getPath(),
            row.getDetail(),
            row.getOrdinal(),
            row.getCreator(),
            row.getSource(),
            row.getOperator(),
            row.getOriginValue(),
            link.chain(),
            link.previousId(),
            link.previousTag(),
            link.earlier()
        };
    }
}
