package dev.halfkey.server.internal.database;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs a node's write transactions, one at a time, on one connection. */
final class Writer implements AutoCloseable {
    private final Dialect dialect;
    private final ConnectionPool pool;
    private final Health health;

    /** Kept open, so that its statements stay prepared. Guarded by this. */
    private @Nullable Sql connection;

    private boolean prepared;

    /** By these, a node notices that the end of the audit log was put back while it ran. Guarded by this. */
    private final Map<Integer, AuditHead> committedHeads = new HashMap<>();

    Writer(Dialect dialect, ConnectionPool pool, Health health) {
        this.dialect = dialect;
        this.pool = pool;
        this.health = health;
    }

    /** Runs a group of writes and commits those that do not throw. */
    synchronized void commit(List<GroupCommit.Write<?>> group) {
        boolean ended = false;
        try {
            List<GroupCommit.Write<?>> remaining = new ArrayList<>(group);
            while (!remaining.isEmpty()) {
                attempt(remaining);
            }
            ended = true;
        } finally {
            if (!ended) {
                health.writeFailed();
                disconnect();
            }
        }
    }

    /** Returns the last head that this node has committed of each chain. */
    synchronized Map<Integer, AuditHead> committedHeads() {
        return Map.copyOf(committedHeads);
    }

    /** Removes erased shares from the database's files, and tells whether that is finished. */
    synchronized boolean scrub() {
        try {
            return dialect.scrub(prepared(connection()));
        } catch (StoreFailure e) {
            disconnect();
            return false;
        }
    }

    @Override
    public synchronized void close() {
        disconnect();
    }

    /** Commits and removes every write, or rolls back and removes one that threw after changing a row. */
    private void attempt(List<GroupCommit.Write<?>> writes) {
        Sql sql = begin(writes.stream().map(write -> write.scope).toList());
        sql.beginWrite(new AuditTail(sql, dialect, committedHeads, writes.size()));
        long before = sql.changedRows();
        for (int i = 0; i < writes.size(); i++) {
            if (!writes.get(i).run(sql)) {
                sql.execute("ROLLBACK");
                writes.remove(i);
                return;
            }
        }
        if (sql.changedRows() == before
                && dialect.isShared()
                && writes.stream().anyMatch(GroupCommit.Write::vouchesForWhatItRead)) {
            // PostgreSQL shows the rows of a commit whose wait for the standbys was cancelled, perhaps on another node.
            // Only a commit that changes something waits for the standbys, and it waits for all earlier commits too.
            SettingsTable.put(sql, SettingsTable.PROBE, "");
        }
        sql.auditTail().commit();
        writes.clear();
        if (sql.changedRows() != before) {
            health.writeSucceeded();
        }
    }

    private Sql begin(List<Scope> scopes) {
        Sql sql = connection();
        try {
            pool.expectPromptAnswer(sql);
            return begin(sql, scopes);
        } catch (StoreFailure e) {
            // The connection may have died while it was idle. Nothing is written yet, so a new one can try.
            disconnect();
            if (e.isConnectionLost()) {
                pool.replaceAll();
            }
        }
        return begin(connection(), scopes);
    }

    private Sql begin(Sql sql, List<Scope> scopes) {
        dialect.beginWrite(prepared(sql), scopes);
        return sql;
    }

    private Sql prepared(Sql sql) {
        if (!prepared) {
            dialect.prepareWriter(sql);
            prepared = true;
        }
        return sql;
    }

    private Sql connection() {
        if (connection == null) {
            connection = pool.borrow();
            prepared = false;
        }
        return connection;
    }

    private void disconnect() {
        if (connection != null) {
            pool.discard(connection);
            connection = null;
        }
    }
}
