package dev.halfkey.server.internal.database;

import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.UnsafeByteOperations;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One thread's use of a connection. In a statement, {@code $now} is the database's clock, which all nodes share, and
 * {@code $givenId} lets an insert supply a serial column.
 */
public final class Sql {
    /** Reads the current row. */
    public interface Reader<T> {
        /** Reads its columns. */
        T read(Columns row) throws SQLException;
    }

    /** The columns of a row, read from left to right. Null reads as zero, false or empty. */
    public static final class Columns {
        private final ResultSet row;
        private int index;

        private Columns(ResultSet row) {
            this.row = row;
        }

        /** Reads text. */
        public String text() throws SQLException {
            String text = row.getString(++index);
            return text == null ? "" : text;
        }

        /** Reads bytes. */
        public ByteString bytes() throws SQLException {
            byte[] bytes = row.getBytes(++index);
            return bytes == null ? ByteString.EMPTY : UnsafeByteOperations.unsafeWrap(bytes);
        }

        /** Reads a 64-bit number. */
        public long number() throws SQLException {
            return row.getLong(++index);
        }

        /** Reads a 32-bit number. */
        public int count() throws SQLException {
            return row.getInt(++index);
        }

        /** Reads a truth value. */
        public boolean flag() throws SQLException {
            return row.getBoolean(++index);
        }

        /** Tells whether the last column read was null. */
        public boolean wasNull() throws SQLException {
            return row.wasNull();
        }
    }

    private final Connection connection;
    private final Dialect dialect;
    private final Supplier<TagKey> tagKey;
    private final Map<String, PreparedStatement> prepared = new HashMap<>();
    private long changedRows;
    private @Nullable AuditTail auditTail;
    private @Nullable RowsRead rowsRead;

    /** The timeout to go back to after the next answer, or -1 if the usual one applies. */
    private int usualTimeout = -1;

    Sql(Connection connection, Dialect dialect, Supplier<TagKey> tagKey) {
        this.connection = connection;
        this.dialect = dialect;
        this.tagKey = tagKey;
    }

    /** Returns the database's clock in milliseconds. */
    public long now() {
        return one("SELECT $now", Columns::number).orElseThrow();
    }

    /** Returns the key that authenticates this database's rows. */
    public TagKey tagKey() {
        return tagKey.get();
    }

    /** Returns what this write transaction adds to the proof of the audit log. */
    public AuditTail auditTail() {
        return Objects.requireNonNull(auditTail);
    }

    /** Returns what the write transaction has read, or nothing on a connection that only reads. */
    public Optional<RowsRead> rowsRead() {
        return Optional.ofNullable(rowsRead);
    }

    void beginWrite(AuditTail tail) {
        auditTail = tail;
        rowsRead = new RowsRead();
    }

    Connection connection() {
        return connection;
    }

    /** Counts the rows that were added, changed or removed. */
    public long changedRows() {
        return changedRows;
    }

    /** Gives the next statement less time than usual. The driver keeps the time, so this sends nothing. */
    void limitFirstAnswer(int millis) {
        try {
            usualTimeout = connection.getNetworkTimeout();
            connection.setNetworkTimeout(Runnable::run, millis);
        } catch (SQLException e) {
            throw new StoreFailure(e);
        }
    }

    /** Tells whether no statement has succeeded since {@link #limitFirstAnswer}. */
    boolean awaitsFirstAnswer() {
        return usualTimeout >= 0;
    }

    void execute(String statement) {
        try {
            PreparedStatement ready = prepare(statement);
            if (ready.execute()) {
                ready.getResultSet().close();
            }
            answered();
        } catch (SQLException e) {
            throw new StoreFailure(e);
        }
    }

    /** Commits. When PostgreSQL's wait for its standbys is cancelled, it reports success and only adds a warning. */
    void commit() {
        try {
            PreparedStatement commit = prepare("COMMIT");
            commit.execute();
            SQLWarning warning = commit.getWarnings();
            if (warning != null) {
                throw new StoreFailure(warning);
            }
        } catch (SQLException e) {
            throw new StoreFailure(e);
        }
    }

    /** Runs a statement, and counts the rows that it changed. */
    public int update(String statement, @Nullable Object... values) {
        try {
            int rows = prepare(statement, values).executeUpdate();
            changedRows += rows;
            answered();
            return rows;
        } catch (SQLException e) {
            throw new StoreFailure(e);
        }
    }

    /** Reads every row of a query. */
    public <T> List<T> list(String query, Reader<T> reader, @Nullable Object... values) {
        try (ResultSet rows = prepare(query, values).executeQuery()) {
            answered();
            List<T> list = new ArrayList<>();
            while (rows.next()) {
                list.add(reader.read(new Columns(rows)));
            }
            return list;
        } catch (SQLException e) {
            throw new StoreFailure(e);
        }
    }

    /** Reads the first row of a query. */
    public <T> Optional<T> one(String query, Reader<T> reader, @Nullable Object... values) {
        List<T> rows = list(query, reader, values);
        return rows.isEmpty() ? Optional.empty() : Optional.of(rows.get(0));
    }

    private void answered() throws SQLException {
        if (awaitsFirstAnswer()) {
            connection.setNetworkTimeout(Runnable::run, usualTimeout);
            usualTimeout = -1;
        }
    }

    private PreparedStatement prepare(String text, @Nullable Object... values) throws SQLException {
        PreparedStatement statement = prepared.get(text);
        if (statement == null) {
            statement = connection.prepareStatement(
                    text.replace("$now", dialect.now()).replace("$givenId", dialect.givenId()));
            prepared.put(text, statement);
        }
        for (int i = 0; i < values.length; i++) {
            if (values[i] instanceof ByteString bytes) {
                statement.setBytes(i + 1, bytes.toByteArray());
            } else if (values[i] == null) {
                statement.setNull(i + 1, Types.BIGINT);
            } else {
                statement.setObject(i + 1, values[i]);
            }
        }
        return statement;
    }
}
