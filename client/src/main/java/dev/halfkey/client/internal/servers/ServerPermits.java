package dev.halfkey.client.internal.servers;

import dev.halfkey.ErrorCode;
import dev.halfkey.client.internal.net.Call;
import dev.halfkey.client.internal.net.Failure;
import dev.halfkey.client.internal.net.Retry;
import java.util.concurrent.Semaphore;

/**
 * Admits the operations that hold a connection to one server while they wait for a connection to another. With no more
 * of them than a pool has connections, the others cannot have taken all of the pool that one is waiting for. Without
 * this, they could wait for each other until their deadlines.
 */
public final class ServerPermits {
    private final Semaphore places;

    ServerPermits(int connections) {
        places = new Semaphore(connections, true);
    }

    /** Runs the taking of connections to so many servers. */
    public <T> T holding(int servers, Call call, Retry.Attempt<T> gathering) throws Failure {
        if (servers < 2) {
            return gathering.run();
        }
        if (!call.tryAcquire(places)) {
            throw Failure.of(
                    ErrorCode.BUSY,
                    "Other operations kept waiting for their servers. Retry, or allow the client more connections.",
                    null);
        }
        try {
            return gathering.run();
        } finally {
            places.release();
        }
    }
}
