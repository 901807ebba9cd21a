package dev.halfkey.server.internal.runtime;

import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.store.RowTag;
import dev.halfkey.server.internal.store.TableCheck;
import java.time.Duration;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stops a node from serving while the tables' sums show that a row was deleted or put back. Only reading whole tables
 * shows that, so it is done at the start and then in the background, and a request just reads the result.
 */
public final class TableWatch {
    /** How often {@link #checkIfDue} is to be called. */
    public static final Duration TICK = Duration.ofSeconds(5);

    private static final Logger LOG = LoggerFactory.getLogger(TableWatch.class);
    private static final long SHORTEST_PAUSE_NANOS = Duration.ofMinutes(1).toNanos();

    /** The pause after a check is at least so many times as long as the check was. */
    private static final int PAUSE_FACTOR = 100;

    private final Database database;
    private final LongSupplier nanoTime;
    private volatile boolean sound = true;
    private long dueNanos;

    /** Makes the first check. */
    public TableWatch(Database database, LongSupplier nanoTime) {
        this.database = database;
        this.nanoTime = nanoTime;
        check();
    }

    /** Tells whether the last check passed. */
    public boolean isSound() {
        return sound;
    }

    /** Refuses unless it did. */
    public void requireSound() {
        if (!sound) {
            throw new Refusal(
                    Code.REFUSED,
                    "The server's database was edited or put back, so it serves no request. " + RowTag.WAY_OUT);
        }
    }

    /** Checks again if the pause is over, or if the last check failed. */
    public synchronized void checkIfDue() {
        if (!sound || nanoTime.getAsLong() - dueNanos >= 0) {
            check();
        }
    }

    private synchronized void check() {
        long start = nanoTime.getAsLong();
        database.restoreHeads();
        Optional<String> problem = database.snapshot(TableCheck::rollback);
        if (sound && problem.isPresent()) {
            LOG.error("{} This node refuses every request. {}", problem.get(), RowTag.WAY_OUT);
        } else if (!sound && problem.isEmpty()) {
            LOG.info("The database's tables are in order, and this node serves requests again");
        }
        sound = problem.isEmpty();
        long end = nanoTime.getAsLong();
        dueNanos = end + Math.max(SHORTEST_PAUSE_NANOS, PAUSE_FACTOR * (end - start));
    }
}
