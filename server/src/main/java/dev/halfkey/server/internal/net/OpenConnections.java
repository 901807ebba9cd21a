package dev.halfkey.server.internal.net;

import dev.halfkey.server.internal.runtime.Limits;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** A listener's connections, of which only so many may be strangers'. */
final class OpenConnections {
    /** What can be done to a connection, from any thread. */
    interface Connection {
        /** Closes the connection, and counts the reason. */
        void drop(String reason);

        /** Closes the connection unless it is in the middle of something. */
        void drain();
    }

    private final Limits limits;
    private final Set<Connection> connections = new HashSet<>();
    private final Set<Connection> strangers = new LinkedHashSet<>();
    private volatile boolean closing;

    OpenConnections(Limits limits) {
        this.limits = limits;
    }

    /** Tells whether each connection is to close once its run is over. */
    boolean isClosing() {
        return closing;
    }

    void beginClosing() {
        closing = true;
    }

    /** Makes room by dropping the oldest stranger. Refusing the newest would let silent sockets shut everyone out. */
    synchronized void opened(Connection connection) {
        connections.add(connection);
        strangers.add(connection);
        if (strangers.size() > limits.anonymousConnections()) {
            Connection oldest = strangers.iterator().next();
            strangers.remove(oldest);
            oldest.drop("crowded_out");
        }
        if (closing) {
            connection.drain();
        }
    }

    synchronized void identified(Connection connection) {
        strangers.remove(connection);
    }

    synchronized void closed(Connection connection) {
        connections.remove(connection);
        strangers.remove(connection);
        notifyAll();
    }

    /** Gives the runs in progress the drain timeout to finish. */
    synchronized void drain() {
        connections.forEach(Connection::drain);
        long deadline = System.nanoTime() + limits.drainTimeout().toNanos();
        try {
            while (!connections.isEmpty() && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
