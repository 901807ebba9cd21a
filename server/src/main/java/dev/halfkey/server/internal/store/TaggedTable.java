package dev.halfkey.server.internal.store;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.database.TableSums;
import dev.halfkey.shaded.protobuf.ByteString;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A table whose rows have tags, and whose every change is counted in one of the {@link TableSums}. It must be listed in
 * {@link TaggedTables}, and changed only through {@link #put}, {@link #seal} and {@link #delete}.
 *
 * @param from the table's name, and perhaps an alias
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

    /** The sums, each with the place where it is stored. Several tables share one. */
    enum Sum {
        CLIENTS(0),
        /** What decides who may use a key, and for what. */
        PERMISSIONS(1),
        KEYS(2),
        /** A damaged or lost share stops only its own key, and a restore repairs it. */
        SHARES(3);

        final int index;

        Sum(int index) {
            this.index = index;
        }
    }

    /** A row as the database has it. */
    record Stored<T>(T row, ByteString tag, boolean authentic) {}

    /** Reads the columns and then the tag. */
    Stored<T> read(Sql sql, Sql.Columns columns) throws SQLException {
        Stored<T> stored = readOnce(sql, columns);
        sql.rowsRead().ifPresent(read -> read.add(placeOf(stored.row()), stored.tag()));
        return stored;
    }

    /** Keeps no note of the row, so that a pass over a whole table needs little memory. */
    private Stored<T> readOnce(Sql sql, Sql.Columns columns) throws SQLException {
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
        return sql.list(select(clause), row -> read(sql, row), values);
    }

    /** Lists the row with this primary key, if there is one. */
    List<Stored<T>> find(Sql sql, Object... key) {
        List<Stored<T>> found = list(sql, whereKey(), key);
        if (found.isEmpty()) {
            sql.rowsRead().ifPresent(read -> read.add(place(List.of(key)), ByteString.EMPTY));
        }
        return found;
    }

    /** Returns the table's name. */
    String name() {
        int alias = from.indexOf(' ');
        return alias < 0 ? from : from.substring(0, alias);
    }

    /** Visits every row, and tells whether it found as many as there are. The visitor must add and delete none. */
    boolean forEach(Sql sql, Consumer<Stored<T>> visitor) {
        String key = String.join(", ", primaryKey);
        String order = " ORDER BY " + key + " LIMIT " + PAGE;
        String after = "WHERE (" + key + ") > (" + String.join(", ", Collections.nCopies(primaryKey.size(), "?")) + ")";
        // SQLite lets a column hold a value of another type, from which a page could lead backwards or skip rows.
        long left = sql.one("SELECT COUNT(*) FROM " + from, Sql.Columns::number).orElseThrow();
        List<Stored<T>> page = sql.list(select(order), row -> readOnce(sql, row));
        while (true) {
            page.forEach(visitor);
            left -= page.size();
            if (left <= 0 || page.size() < PAGE) {
                return left == 0;
            }
            page = sql.list(
                    select(after + order),
                    row -> readOnce(sql, row),
                    keyOf.apply(page.get(PAGE - 1).row()).toArray());
        }
    }

    /** Runs a statement that adds or replaces a row, and gives it the tag to store. */
    void put(Sql sql, T row, Consumer<ByteString> statement) {
        List<Stored<T>> old = find(sql, keyOf.apply(row).toArray());
        ByteString tag = tagOf.apply(row).compute(sql);
        statement.accept(tag);
        old.forEach(stored -> removed(sql, stored.row(), stored.tag()));
        added(sql, row, tag);
    }

    /** Gives a row that is in the table the tag of what it holds. */
    void seal(Sql sql, T row) {
        put(sql, row, tag -> {
            List<Object> values = new ArrayList<>(List.of(tag));
            values.addAll(keyOf.apply(row));
            sql.update("UPDATE " + from + " SET tag = ? " + whereKey(), values.toArray());
        });
    }

    /** Deletes the row with this one's primary key. */
    void deleteRow(Sql sql, T row) {
        delete(sql, whereKey(), keyOf.apply(row).toArray());
    }

    /** Deletes the rows that a clause selects, and counts them. */
    int delete(Sql sql, String clause, Object... values) {
        List<Stored<T>> old = list(sql, clause, values);
        int count = sql.update("DELETE FROM " + from + " " + clause, values);
        old.forEach(stored -> removed(sql, stored.row(), stored.tag()));
        return count;
    }

    /** Counts a tag that was just stored. */
    void added(Sql sql, T row, ByteString tag) {
        sql.rowsRead().orElseThrow().forget(placeOf(row));
        sql.auditTail().addToSum(sum.index, term(sql, row, tag));
    }

    /** Counts a tag that was just replaced or deleted. It fails if the transaction has seen the row with another. */
    void removed(Sql sql, T row, ByteString tag) {
        if (!sql.rowsRead().orElseThrow().forget(placeOf(row))) {
            throw new SigningException(ErrorCode.DAMAGED_STORE, describeChange(row) + " " + RowTag.WAY_OUT);
        }
        sql.auditTail().addToSum(sum.index, -term(sql, row, tag));
    }

    /** Returns what a row with this tag adds to the table's sum. */
    long term(Sql sql, T row, ByteString tag) {
        // Hiding a share allows nothing, and a restore must be able to repair one whose number or id is damaged.
        return TableSums.term(sql, sum == Sum.SHARES ? List.of() : placeOf(row), tag);
    }

    private List<Object> placeOf(T row) {
        return place(keyOf.apply(row));
    }

    private List<Object> place(List<Object> key) {
        List<Object> place = new ArrayList<>(key);
        place.add(0, name());
        return place;
    }

    private String select(String clause) {
        return "SELECT " + columns + ", tag FROM " + from + " " + clause;
    }

    private String whereKey() {
        return "WHERE " + String.join(" = ? AND ", primaryKey) + " = ?";
    }
}
