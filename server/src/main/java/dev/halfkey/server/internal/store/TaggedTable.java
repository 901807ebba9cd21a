package dev.halfkey.server.internal.store;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.database.TableSums;
import dev.halfkey.shaded.protobuf.ByteString;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A table whose rows have tags, and whose every change is counted in one of the {@link TableSums}.
 *
 * @param from the table's name and an alias
 * @param primaryKey its columns
 * @param columns those that the reader reads
 * @param describe says what a row is about, such as "the client alice"
 */
record TaggedTable<T>(
        Sum sum,
        String from,
        List<String> primaryKey,
        String columns,
        Sql.Reader<T> reader,
        Function<T, List<Object>> keyOf,
        Function<T, RowTag> tagOf,
        Function<T, String> describe) {
    private static final int PAGE = 2000;

    /** The sums, each with the place where it is stored. */
    enum Sum {
        CLIENTS(0),
        INVITATIONS(1),
        PEERS(2),
        KEYS(3);

        final int index;

        Sum(int index) {
            this.index = index;
        }
    }

    /** A row as the database has it. */
    record Stored<T>(T row, ByteString tag, boolean authentic) {}

    /** Reads the columns and then the tag. */
    Stored<T> read(Sql sql, Sql.Columns columns) throws SQLException {
        T row = reader.read(columns);
        ByteString tag = columns.bytes();
        return new Stored<>(row, tag, tagOf.apply(row).matches(sql, tag));
    }

    /** Returns a row, or fails with this advice if it is not authentic. */
    T require(Stored<T> stored, String wayOut) {
        if (!stored.authentic()) {
            throw new SigningException(ErrorCode.DAMAGED_STORE, describeChange(stored.row()) + " " + wayOut);
        }
        return stored.row();
    }

    /** Says that a row's tag does not match. */
    String describeChange(T row) {
        return RowTag.describeChange(AuditTable.plain(describe.apply(row)));
    }

    /** Lists the rows that a clause such as {@code WHERE name = ?} selects. */
    List<Stored<T>> list(Sql sql, String clause, Object... values) {
        return sql.list("SELECT " + columns + ", tag FROM " + from + " " + clause, row -> read(sql, row), values);
    }

    /** Lists the row with this primary key, if there is one. */
    List<Stored<T>> find(Sql sql, Object... key) {
        return list(sql, whereKey(), key);
    }

    /** Visits every row. The visitor may change rows, but must add and delete none. */
    void forEach(Sql sql, Consumer<Stored<T>> visitor) {
        String order = "ORDER BY " + String.join(", ", primaryKey) + " LIMIT " + PAGE + " OFFSET ?";
        List<Stored<T>> page;
        long seen = 0;
        do {
            page = list(sql, order, seen);
            page.forEach(visitor);
            seen += page.size();
        } while (page.size() == PAGE);
    }

    /** Runs a statement that adds or replaces a row, and gives it the tag to store. */
    void put(Sql sql, T row, Consumer<ByteString> statement) {
        List<Stored<T>> old = find(sql, keyOf.apply(row).toArray());
        ByteString tag = tagOf.apply(row).compute(sql);
        statement.accept(tag);
        old.forEach(stored -> removed(sql, stored.tag()));
        added(sql, tag);
    }

    /** Gives a row that is in the table the tag of what it holds. */
    void seal(Sql sql, T row) {
        put(sql, row, tag -> {
            List<Object> values = new ArrayList<>(List.of(tag));
            values.addAll(keyOf.apply(row));
            sql.update("UPDATE " + from + " SET tag = ? " + whereKey(), values.toArray());
        });
    }

    /** Deletes the rows that a clause selects, and counts them. */
    int delete(Sql sql, String clause, Object... values) {
        List<Stored<T>> old = list(sql, clause, values);
        int count = sql.update("DELETE FROM " + from + " " + clause, values);
        old.forEach(stored -> removed(sql, stored.tag()));
        return count;
    }

    /** Counts a tag that was just stored. */
    void added(Sql sql, ByteString tag) {
        sql.auditTail().addToSum(sum.index, TableSums.term(sql, tag));
    }

    /** Counts a tag that was just replaced or deleted. */
    void removed(Sql sql, ByteString tag) {
        sql.auditTail().addToSum(sum.index, -TableSums.term(sql, tag));
    }

    private String whereKey() {
        return "WHERE " + String.join(" = ? AND ", primaryKey) + " = ?";
    }
}
