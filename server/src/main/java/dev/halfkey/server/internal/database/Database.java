package dev.halfkey.server.internal.database;

import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** Transactions. Every method blocks, throws {@link StoreFailure} in an outage, and works again after it. */
public final class Database implements AutoCloseable {
    private final Dialect dialect;
    private final ConnectionPool pool;
    private final Health health = new Health(this);
    private final Writer writer;
    private final GroupCommit commits;

    private volatile boolean unscrubbed;
    private boolean upgraded;

    /** Opens a database, and creates or upgrades its tables. */
    public Database(Dialect dialect) {
        this(dialect, new ConnectionPool(dialect));
        migrate(true);
    }

    private Database(Dialect dialect, ConnectionPool pool) {
        this.dialect = dialect;
        this.pool = pool;
        writer = new Writer(dialect, pool, health);
        commits = new GroupCommit(writer::commit);
    }

    /** Opens and upgrades a database that has Halfkey's tables. If it has none, writes nothing and returns empty. */
    public static Optional<Database> openExisting(Dialect dialect) {
        if (dialect.isBlank()) {
            return Optional.empty();
        }
        Database database = new Database(dialect, new ConnectionPool(dialect));
        return database.migrate(false) ? Optional.of(database) : Optional.empty();
    }

    /** Sets the key that authenticates rows. It comes from the key file, and is needed before any table is used. */
    public void use(TagKey key) {
        pool.use(key);
    }

    /**
     * Runs queries, each of which sees all that was committed before it. If the first query gets no answer, the
     * function is called again.
     */
    public <T> T read(Function<Sql, T> queries) {
        return pool.read(queries);
    }

    /** Runs queries that all see the same instant. The function is called once at most. */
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
     * Runs work atomically, and returns once all that it wrote and read is durable. Work that throws changes nothing.
     * It may run on another thread and more than once, so it must have no effect outside the database.
     */
    public <T> T write(Scope scope, Function<Sql, T> work) {
        return commits.submit(new GroupCommit.Write<>(scope, work, true));
    }

    /**
     * Does as {@link #write}, except that work which changes nothing writes nothing. What it read may then not be
     * durable, so the caller must acknowledge nothing on the strength of it.
     */
    public <T> T writeIfNeeded(Scope scope, Function<Sql, T> work) {
        return commits.submit(new GroupCommit.Write<>(scope, work, false));
    }

    /** Does as {@link #write}, for work without a result. */
    public void change(Scope scope, Consumer<Sql> work) {
        write(scope, sql -> {
            work.accept(sql);
            return true;
        });
    }

    /** Returns once all that has been read is durable. Call it before acknowledging what a read found already done. */
    public void awaitDurable() {
        if (isShared()) {
            change(Scope.of(""), sql -> {});
        }
    }

    /**
     * Returns the id of the last audit row, once no row with a lower id can still appear. It holds up no writer.
     *
     * @param resuming whether the caller continues after an id, and so would rather fail than miss a stuck row
     */
    public long settledAuditId(boolean resuming) {
        return SettledAudit.lastId(this, dialect, resuming);
    }

    /**
     * Writes again any end of the audit log that this node committed and that has since been put back. What was taken
     * from the log and the tables with it then shows as missing.
     */
    public void restoreHeads() {
        Map<Integer, AuditHead> committed = writer.committedHeads();
        if (!read(sql -> AuditTail.putBack(sql, committed)).isEmpty()) {
            change(Scope.ALL, sql -> AuditTail.putBack(sql, committed).forEach(head -> head.write(sql)));
        }
    }

    /** Removes erased shares from the database's files, or leaves that to {@link #finishScrub} if it cannot yet. */
    public synchronized void scrub() {
        unscrubbed = true;
        unscrubbed = !writer.scrub();
    }

    /** Tries again a scrub that was put off. */
    public void finishScrub() {
        if (unscrubbed) {
            scrub();
        }
    }

    /** Tells whether opening it upgraded the tables of an earlier release. */
    public boolean wasUpgraded() {
        return upgraded;
    }

    /** Tells whether nodes on other machines may be using the database. */
    public boolean isShared() {
        return dialect.isShared();
    }

    /** Tells, within a few seconds, whether the database answers and takes writes. */
    public boolean isHealthy() {
        return health.check();
    }

    @Override
    public void close() {
        writer.close();
        pool.close();
    }

    /** Tells whether the tables are ready, and closes the database if they are not. */
    private boolean migrate(boolean create) {
        boolean ready = false;
        try {
            int found = Schema.migrate(this, dialect, create);
            upgraded = found > 0 && found < Schema.VERSION;
            ready = found > 0 || create;
            return ready;
        } finally {
            if (!ready) {
                close();
            }
        }
    }
}
