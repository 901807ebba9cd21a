package dev.halfkey.client.spi;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Locks that expire. Each is a row with its holder's random token and an expiry, which the holder keeps moving. Holding
 * or awaiting one takes up no connection.
 */
final class JdbcLocks {
    private static final String TAKE = "INSERT INTO %s AS held (home, kind, name, content, expires_millis)"
            + " VALUES (?, ?, ?, ?, ?) ON CONFLICT (home, kind, name)"
            + " DO UPDATE SET content = excluded.content, expires_millis = excluded.expires_millis"
            + " WHERE held.expires_millis NOT BETWEEN ? AND ?";
    private static final String RENEW = "UPDATE %s SET expires_millis = ?" + JdbcTable.ROW + " AND content = ?";
    private static final String RELEASE = "DELETE FROM %s" + JdbcTable.ROW + " AND content = ?";
    private static final int TOKEN_BYTES = 16;
    private static final int MAX_PAUSE_MILLIS = 100;

    private final JdbcTable table;
    private final String home;
    private final long leaseMillis;
    private final SecureRandom random = new SecureRandom();
    private final ScheduledThreadPoolExecutor renewals = new ScheduledThreadPoolExecutor(1, task -> {
        Thread thread = new Thread(task, "halfkey-lock-renewal");
        thread.setDaemon(true);
        return thread;
    });

    JdbcLocks(JdbcTable table, String home, Duration lease) {
        this.table = table;
        this.home = home;
        this.leaseMillis = lease.toMillis();
        // The thread ends soon after the last lock is released, so a store needs no closing.
        renewals.setKeepAliveTime(1, TimeUnit.SECONDS);
        renewals.allowCoreThreadTimeOut(true);
        renewals.setRemoveOnCancelPolicy(true);
    }

    <T> Optional<T> run(String kind, String name, Duration wait, Supplier<T> action) throws IOException {
        Lock lock = new Lock("lock:" + kind, name);
        for (long started = System.nanoTime(); !lock.tryTake(); pause()) {
            if (Duration.ofNanos(System.nanoTime() - started).compareTo(wait) >= 0) {
                return Optional.empty();
            }
        }
        long period = leaseMillis / 3;
        Future<?> renewal = renewals.scheduleWithFixedDelay(lock::renew, period, period, TimeUnit.MILLISECONDS);
        try {
            return Optional.of(action.get());
        } finally {
            renewal.cancel(false);
            lock.release();
        }
    }

    private void pause() throws InterruptedIOException {
        try {
            Thread.sleep(1L + random.nextInt(MAX_PAUSE_MILLIS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    private final class Lock {
        private final String kind;
        private final String name;
        private final byte[] token = new byte[TOKEN_BYTES];

        Lock(String kind, String name) {
            this.kind = kind;
            this.name = name;
            random.nextBytes(token);
        }

        /** An expiry far in the future comes from a wrong clock, and must not keep others out until then. */
        boolean tryTake() throws IOException {
            long now = System.currentTimeMillis();
            return table.change(TAKE, home, kind, name, token, now + leaseMillis, now, now + 4 * leaseMillis);
        }

        void renew() {
            try {
                table.change(RENEW, System.currentTimeMillis() + leaseMillis, home, kind, name, token);
            } catch (IOException | RuntimeException e) {
                // The next renewal may succeed. Losing the lock can fail an operation, but cannot lose a record.
            }
        }

        /** A pool may refuse a connection to an interrupted thread. */
        void release() {
            boolean interrupted = Thread.interrupted();
            try {
                table.change(RELEASE, home, kind, name, token);
            } catch (IOException | RuntimeException e) {
                // The action's outcome stands, and the lock expires by itself.
            } finally {
                if (interrupted) {
                    Thread.currentThread().interrupt();
                }
            }
        }
    }
}
