package dev.halfkey.client.spi;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import javax.sql.DataSource;

/**
 * Runs statements on one table, each as a transaction of its own. No transaction stays open between two calls, so a
 * frozen process holds no lock in the database.
 *
 * <p>In a statement, the first {@code %s} stands for the table. A second stands for a condition that is always true and
 * makes the commit durable.
 */
final class JdbcTable {
    /** Selects one row by its primary key. */
    static final String ROW = " WHERE home = ? AND kind = ? AND name = ?";

    private static final Pattern NAME = Pattern.compile("([A-Za-z_]\\w{0,62}\\.)?[A-Za-z_]\\w{0,62}");
    private static final String CREATE = "CREATE TABLE IF NOT EXISTS %s (home TEXT NOT NULL, kind TEXT NOT NULL,"
            + " name TEXT NOT NULL, content BYTEA NOT NULL, expires_millis BIGINT, PRIMARY KEY (home, kind, name))";

    /** Turns synchronous_commit on for this transaction alone, if it is off. Any stronger setting stays. */
    private static final String DURABLE_ON_POSTGRESQL = "set_config('synchronous_commit',"
            + " replace(current_setting('synchronous_commit'), 'off', 'on'), true) <> ''";

    private static final String SERIALIZATION_FAILURE = "40001";
    private static final int ATTEMPTS = 10;
    private static final int TIMEOUT_SECONDS = 30;

    interface Reader<S, T> {
        T read(S source) throws SQLException;
    }

    private final DataSource source;
    private final String name;

    JdbcTable(DataSource source, String name) {
        if (!NAME.matcher(name).matches()) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "That is not a valid table name. Write TABLE or SCHEMA.TABLE, each with at most 63 letters, digits"
                            + " and underscores.");
        }
        this.source = Objects.requireNonNull(source);
        this.name = name;
    }

    String name() {
        return name;
    }

    void create() throws IOException {
        try {
            change(CREATE);
        } catch (IOException e) {
            // When two processes create a table at once, PostgreSQL fails one of them in spite of IF NOT EXISTS.
            change(CREATE);
        }
    }

    /** Returns whether a row changed. */
    boolean change(String sql, Object... values) throws IOException {
        return run(sql, values, statement -> statement.executeUpdate() > 0);
    }

    <T> List<T> query(String sql, Reader<ResultSet, T> reader, Object... values) throws IOException {
        return run(sql, values, statement -> {
            List<T> found = new ArrayList<>();
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    found.add(reader.read(rows));
                }
            }
            return found;
        });
    }

    private <T> T run(String sql, Object[] values, Reader<PreparedStatement, T> work) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try (Connection connection = source.getConnection()) {
                return inAutoCommit(connection, sql, values, work);
            } catch (SQLException e) {
                // A pool with a strict isolation level fails the loser of a race, which has then changed nothing.
                if (!SERIALIZATION_FAILURE.equals(e.getSQLState()) || attempt == ATTEMPTS) {
                    throw new IOException(e.getMessage(), e);
                }
            }
        }
    }

    private <T> T inAutoCommit(Connection connection, String sql, Object[] values, Reader<PreparedStatement, T> work)
            throws SQLException {
        boolean postgresql = connection.getMetaData().getDatabaseProductName().equals("PostgreSQL");
        String text = sql.formatted(name, postgresql ? DURABLE_ON_POSTGRESQL : "1 = 1");
        boolean wasAutoCommit = connection.getAutoCommit();
        connection.setAutoCommit(true);
        try (PreparedStatement statement = connection.prepareStatement(text)) {
            statement.setQueryTimeout(TIMEOUT_SECONDS);
            for (int i = 0; i < values.length; i++) {
                statement.setObject(i + 1, values[i]);
            }
            return work.read(statement);
        } finally {
            if (!wasAutoCommit && !connection.isClosed()) {
                connection.setAutoCommit(false);
            }
        }
    }
}
