package dev.halfkey.client.spi;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.internal.codec.Wire;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a home in a table of PostgreSQL or SQLite, which other homes may share. Thread-safe.
 *
 * <p>Each call borrows a connection for one statement, so a pool of one is enough. The statement is committed at once,
 * so the data source must not hand out a connection that is inside a transaction of the application's.
 *
 * <p>A lock expires 15 seconds after its holder was killed or frozen. If the holder comes back, it cannot overwrite a
 * record that has changed meanwhile, whatever the clocks say.
 */
public final class JdbcShareStore implements ShareStore {
    /** Shorter than the default deadline of an operation, which can therefore outwait a dead holder. */
    private static final Duration LEASE = Duration.ofSeconds(15);

    private final JdbcTable table;
    private final JdbcLocks locks;
    private final String home;

    JdbcShareStore(DataSource source, String table, String home, Duration lease) {
        this.table = new JdbcTable(source, table);
        this.home = Wire.checkName("home", home);
        this.locks = new JdbcLocks(this.table, home, lease);
    }

    /**
     * Returns the store of one home. It does not connect yet.
     *
     * @param table the table's name, which may begin with a schema's
     * @param home tells this home's rows from those of others; the rules for a key's name apply
     */
    public static JdbcShareStore of(DataSource source, String table, String home) {
        return new JdbcShareStore(source, table, home, LEASE);
    }

    /** Creates the table unless it exists, and returns this store. */
    public JdbcShareStore createTable() {
        try {
            table.create();
            return this;
        } catch (IOException e) {
            throw new SigningException(
                    ErrorCode.UNAVAILABLE,
                    "Cannot create table " + table.name() + ": " + e.getMessage()
                            + ". Check the database and its permissions.",
                    e);
        }
    }

    @Override
    public Optional<byte[]> read(String kind, String name) throws IOException {
        return table.query("SELECT content FROM %s" + JdbcTable.ROW, row -> row.getBytes(1), home, kind, name).stream()
                .findFirst();
    }

    @Override
    public List<String> names(String kind) throws IOException {
        return table.query("SELECT name FROM %s WHERE home = ? AND kind = ?", row -> row.getString(1), home, kind);
    }

    @Override
    public boolean write(String kind, String name, byte @Nullable [] expected, byte[] content) throws IOException {
        if (expected == null) {
            String insert = "INSERT INTO %s (home, kind, name, content) SELECT ?, ?, ?, ? WHERE %s";
            return table.change(insert + " ON CONFLICT DO NOTHING", home, kind, name, content);
        }
        String update = "UPDATE %s SET content = ?" + JdbcTable.ROW + " AND content = ? AND %s";
        return table.change(update, content, home, kind, name, expected);
    }

    @Override
    public boolean delete(String kind, String name, byte[] expected) throws IOException {
        return table.change("DELETE FROM %s" + JdbcTable.ROW + " AND content = ? AND %s", home, kind, name, expected);
    }

    @Override
    public <T> Optional<T> withLock(String kind, String name, Duration wait, Supplier<T> action) throws IOException {
        return locks.run(kind, name, wait, action);
    }

    @Override
    public String location() {
        return "table " + table.name() + " (home '" + home + "')";
    }
}
