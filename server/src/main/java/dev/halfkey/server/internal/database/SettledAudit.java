package dev.halfkey.server.internal.database;

import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/**
 * Finds how far the audit log can be read without passing a row that has yet to appear. With several writers, a row can
 * commit after one with a higher id, and a reader who continued from that id would never see it.
 */
final class SettledAudit {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);
    private static final int POLL_MILLIS = 5;

    private SettledAudit() {}

    /** See {@link Database#settledAuditId}. */
    static long lastId(Database database, Dialect dialect, boolean resuming) {
        // Ids are drawn in order. So whoever has drawn a lower one has either finished or is among these writers.
        long last = database.read(
                sql -> sql.one("SELECT MAX(id) FROM audit", Sql.Columns::number).orElseThrow());
        Set<String> writers = new HashSet<>(database.read(dialect::auditWriters));
        long deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
        while (!writers.isEmpty() && System.nanoTime() - deadline < 0) {
            pause();
            writers.retainAll(database.read(dialect::auditWriters));
        }
        if (resuming && !writers.isEmpty()) {
            throw new StoreFailure(
                    new SQLException("a write to the audit log is stuck, perhaps for want of a standby"));
        }
        return last;
    }

    private static void pause() {
        try {
            Thread.sleep(POLL_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StoreFailure(new SQLException("the thread was interrupted", e));
        }
    }
}
