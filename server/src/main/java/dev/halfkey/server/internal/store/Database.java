package dev.halfkey.server.internal.store;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Transactions. Every method blocks, throws {@link StoreFailure} in an outage, and works again after it. */
public final class Database implements AutoCloseable {
    private static final int CONNECTIONS = 8;
    private static final int WAIT_MILLIS = 2_000;

    private final Dialect dialect;
    private final HikariDataSource pool;
    private final GroupCommit commits = new GroupCommit(this::commit);

    /** Kept open, so that its statements stay prepared. Guarded by this. */
    private @Nullable Sql writer;

    private volatile boolean unscrubbed;
    private volatile boolean failing;

    /** Opens a database, and creates or upgrades its tables. */
    Database(Dialect dialect) {
        this(dialect, connect(dialect));
        migrate(true);
    }

    private Database(Dialect dialect, HikariDataSource pool) {
        this.dialect = dialect;
        this.pool = pool;
    }

    /** Opens and upgrades a database that has Halfkey's tables. If it has none, writes nothing and returns empty. */
    static Optional<Database> openExisting(Dialect dialect) {
        if (dialect.isBlank()) {
            return Optional.empty();
        }
        Database database = new Database(dialect, connect(dialect));
        return database.migrate(false) ? Optional.of(database) : Optional.empty();
    }

    private static HikariDataSource connect(Dialect dialect) {
        HikariConfig config = new HikariConfig();
        dialect.configure(config);
        config.setPoolName("halfkey-database");
        config.setMaximumPoolSize(CONNECTIONS);
        config.setMinimumIdle(0);
        config.setConnectionTimeout(WAIT_MILLIS);
        config.setValidationTimeout(WAIT_MILLIS / 2);
        try {
            return new HikariDataSource(config);
        } catch (RuntimeException e) {
            throw new StoreFailure(e);
        }
    }

    /** Tells whether the tables are ready, and closes the database if they are not. */
    private boolean migrate(boolean create) {
        boolean ready = false;
        try {
            ready = Schema.migrate(this, pool, dialect, create);
            return ready;
        } finally {
            if (!ready) {
                close();
            }
        }
    }

    /** Runs queries, each of which sees all that was committed before it. */
    public <T> T read(Function<Sql, T> queries) {
        try (Connection connection = pool.getConnection()) {
            return queries.apply(new Sql(connection, dialect));
        } catch (SQLException e) {
            throw new StoreFailure(e);
        }
    }

    /** Runs queries that all see the same instant. */
    public <T> T snapshot(Function<Sql, T> queries) {
        return read(sql -> {
            dialect.beginSnapshot(sql);
            try {
                return queries.apply(sql);
            } finally {
                sql.execute("ROLLBACK");
            }
        });
    }

    /**
     * Runs work atomically, and returns once it is durable. Work that throws changes nothing. It may run on another
     * thread and more than once, so it must have no effect outside the database.
     */
    public <T> T write(Scope scope, Function<Sql, T> work) {
        return commits.submit(scope, work);
    }

    /** Does as {@link #write}, for work without a result. */
    public void change(Scope scope, Consumer<Sql> work) {
        write(scope, sql -> {
            work.accept(sql);
            return true;
        });
    }

    /** Removes erased shares from the database's files, or leaves that to {@link #finishScrub} if it cannot yet. */
    public synchronized void scrub() {
        unscrubbed = true;
        try {
            unscrubbed = !dialect.scrub(writer());
        } catch (StoreFailure e) {
            dropWriter();
        }
    }

    /** Tries again a scrub that was put off. */
    public void finishScrub() {
        if (unscrubbed) {
            scrub();
        }
    }

    /** Tells whether nodes on other machines may be using the database. */
    public boolean isShared() {
        return dialect instanceof Postgres;
    }

    /** Tells whether the database answers and takes writes. */
    public boolean isHealthy() {
        try {
            if (failing) {
                // A full disk still answers queries, so only a write shows that the trouble is over.
                change(Scope.of(""), sql -> Settings.put(sql, Settings.PROBE, Long.toString(sql.now())));
            }
            read(Sql::now);
            return true;
        } catch (StoreFailure e) {
            return false;
        }
    }

    @Override
    public synchronized void close() {
        dropWriter();
        pool.close();
    }

    private synchronized void commit(List<GroupCommit.Write<?>> group) {
        boolean ended = false;
        try {
            List<GroupCommit.Write<?>> remaining = new ArrayList<>(group);
            while (!remaining.isEmpty()) {
                attempt(remaining);
            }
            ended = true;
        } finally {
            if (!ended) {
                failing = true;
                dropWriter();
            }
        }
    }

    /** Commits and removes every write, or rolls back and removes one that threw after changing a row. */
    private void attempt(List<GroupCommit.Write<?>> writes) {
        Sql sql = begin(writes.stream().map(write -> write.scope).toList());
        long before = sql.updates();
        for (int i = 0; i < writes.size(); i++) {
            if (!writes.get(i).run(sql)) {
                sql.execute("ROLLBACK");
                writes.remove(i);
                return;
            }
        }
        sql.execute("COMMIT");
        writes.clear();
        if (sql.updates() != before) {
            failing = false;
        }
    }

    private Sql begin(List<Scope> scopes) {
        if (writer != null) {
            try {
                dialect.beginWrite(writer, scopes);
                return writer;
            } catch (StoreFailure e) {
                // The connection may have died while it was idle. Nothing is written yet, so a new one can try.
                dropWriter();
            }
        }
        Sql sql = writer();
        dialect.beginWrite(sql, scopes);
        return sql;
    }

    private Sql writer() {
        if (writer == null) {
            try {
                writer = new Sql(pool.getConnection(), dialect);
            } catch (SQLException e) {
                throw new StoreFailure(e);
            }
            dialect.prepareWriter(writer);
        }
        return writer;
    }

    /** Closing the connection rolls back whatever it had begun. */
    private void dropWriter() {
        if (writer != null) {
            Connection connection = writer.connection();
            writer = null;
            pool.evictConnection(connection);
        }
    }
}
