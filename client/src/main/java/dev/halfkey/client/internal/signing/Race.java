package dev.halfkey.client.internal.signing;

import dev.halfkey.client.internal.net.Call;
import dev.halfkey.client.internal.net.Failure;
import dev.halfkey.client.internal.net.Retry;
import dev.halfkey.client.internal.servers.ProtocolRunner.Lease;
import dev.halfkey.client.internal.servers.RunFailedException;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Keeps the first leases to arrive. A later one goes back to its pool, with its ticket for another day. */
final class Race {
    /** Once too few entrants are left, the rest get this long to fail too, so that the error can name them. */
    private static final long LAST_WAIT = TimeUnit.SECONDS.toNanos(1);

    private final int needed;
    private final Map<Integer, Lease> winners = new TreeMap<>();
    private final Map<Integer, Failure> failures = new HashMap<>();
    private int running;
    private boolean over;
    private @Nullable Throwable fault;

    Race(int needed, int entrants) {
        this.needed = needed;
        this.running = entrants;
    }

    /** Runs one entrant to its end. */
    void enter(int party, Retry.Attempt<Lease> attempt) {
        try {
            arrive(party, attempt.run());
        } catch (Failure failure) {
            fail(party, failure);
        } catch (RuntimeException | Error e) {
            synchronized (this) {
                fault = e;
                finish();
            }
        }
    }

    synchronized void arrive(int party, Lease lease) {
        if (over || isWon()) {
            lease.release();
        } else {
            winners.put(party, lease);
        }
        finish();
    }

    synchronized void fail(int party, Failure failure) {
        failures.put(party, failure);
        finish();
    }

    synchronized boolean isWon() {
        return winners.size() == needed;
    }

    /** Waits for enough leases, or until there cannot be enough. Each entrant has a deadline. */
    synchronized Map<Integer, Lease> await(Call call) throws Failure {
        try {
            while (!isWon() && winners.size() + running >= needed) {
                wait();
            }
            long end = System.nanoTime() + LAST_WAIT;
            while (!isWon() && running > 0 && end - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
            }
        } catch (InterruptedException e) {
            call.interrupt();
            Thread.currentThread().interrupt();
        }
        over = true;
        if (isWon()) {
            return winners;
        }
        winners.values().forEach(Lease::release);
        if (fault instanceof Error error) {
            throw error;
        }
        if (fault != null) {
            throw (RuntimeException) fault;
        }
        throw failures.isEmpty() ? Failure.interrupted() : new RunFailedException(failures, true);
    }

    private void finish() {
        running--;
        notifyAll();
    }
}
