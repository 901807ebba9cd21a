package dev.halfkey.client.internal.signing;

import dev.halfkey.client.internal.net.Call;
import dev.halfkey.client.internal.net.Failure;
import dev.halfkey.client.internal.net.Retry;
import dev.halfkey.client.internal.servers.ProtocolRunner.Loan;
import dev.halfkey.client.internal.servers.RunFailedException;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Keeps the first connections to arrive with a ticket. A later one goes back to its pool, and keeps its ticket. */
final class FirstArrivals {
    /** Once too few servers are left, the rest get this long to fail too, so that the error can name them. */
    private static final long LAST_WAIT = TimeUnit.SECONDS.toNanos(1);

    private final int needed;
    private final Map<Integer, Loan> arrived = new TreeMap<>();
    private final Map<Integer, Failure> failures = new HashMap<>();
    private int running;
    private boolean over;
    private @Nullable Throwable fault;

    FirstArrivals(int needed, int servers) {
        this.needed = needed;
        this.running = servers;
    }

    /** Waits for one server's ticket. */
    void enter(int party, Retry.Attempt<Loan> attempt) {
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

    synchronized void arrive(int party, Loan loan) {
        if (over || hasEnough()) {
            loan.release();
        } else {
            arrived.put(party, loan);
        }
        finish();
    }

    synchronized void fail(int party, Failure failure) {
        failures.put(party, failure);
        finish();
    }

    synchronized boolean hasEnough() {
        return arrived.size() == needed;
    }

    /** Waits for enough loans, or until there cannot be enough. Each server has a deadline. */
    synchronized Map<Integer, Loan> await(Call call) throws Failure {
        try {
            while (!hasEnough() && arrived.size() + running >= needed) {
                wait();
            }
            long end = System.nanoTime() + LAST_WAIT;
            while (!hasEnough() && running > 0 && end - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
            }
        } catch (InterruptedException e) {
            call.interrupt();
            Thread.currentThread().interrupt();
        }
        over = true;
        if (hasEnough()) {
            return arrived;
        }
        arrived.values().forEach(Loan::release);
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
