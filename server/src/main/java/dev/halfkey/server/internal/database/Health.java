package dev.halfkey.server.internal.database;

import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/**
 * Finds out whether a database takes writes. A full disk, a read-only database and a missing standby all still answer
 * queries, so only a commit can show it. A busy node's own commits serve, and an idle node makes one when it is asked.
 */
final class Health {
    /** How long a commit counts as proof. */
    private static final Duration RECENT = Duration.ofSeconds(1);

    /** Long enough to replace a forgotten connection. */
    private static final Duration LONGEST_PROBE = Duration.ofSeconds(4);

    /** More than a signature writes. */
    private static final int FILLER_BYTES = 48 << 10;

    private final Database database;

    private volatile long lastCommit = System.nanoTime() - RECENT.toNanos();
    private volatile boolean failing;

    /** The answer of the latest probe, which is false once it is overdue. Guarded by this. */
    private CompletableFuture<Boolean> answer = CompletableFuture.completedFuture(false);

    private boolean probing;

    Health(Database database) {
        this.database = database;
    }

    void writeSucceeded() {
        lastCommit = System.nanoTime();
        failing = false;
    }

    void writeFailed() {
        failing = true;
    }

    boolean check() {
        return (!failing && System.nanoTime() - lastCommit < RECENT.toNanos()) || probe().join();
    }

    /** Starts a probe unless one is running. It has a thread of its own, since a stuck commit cannot be interrupted. */
    private synchronized CompletableFuture<Boolean> probe() {
        if (!probing) {
            CompletableFuture<Boolean> next = new CompletableFuture<Boolean>()
                    .completeOnTimeout(false, LONGEST_PROBE.toMillis(), TimeUnit.MILLISECONDS);
            Thread thread = new Thread(() -> finish(next, canWrite()), "halfkey-probe");
            thread.setDaemon(true);
            thread.start();
            probing = true;
            answer = next;
        }
        return answer;
    }

    private synchronized void finish(CompletableFuture<Boolean> result, boolean healthy) {
        probing = false;
        result.complete(healthy);
    }

    private boolean canWrite() {
        // After a failure, a small write could fit into the last free space of a disk on which a signature does not.
        byte[] filler = new byte[failing ? FILLER_BYTES : 0];
        ThreadLocalRandom.current().nextBytes(filler);
        try {
            database.change(Scope.of(""), sql -> {
                SettingsTable.put(sql, SettingsTable.PROBE, Base64.getEncoder().encodeToString(filler));
                SettingsTable.put(sql, SettingsTable.PROBE, Long.toString(sql.now()));
            });
            return true;
        } catch (RuntimeException e) {
            return false;
        }
    }
}
