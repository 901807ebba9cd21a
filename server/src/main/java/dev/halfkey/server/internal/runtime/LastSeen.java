package dev.halfkey.server.internal.runtime;

import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.store.LastSeenTable;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/** Notes which clients a node has answered. It writes each once a minute at most, and never during a request. */
public final class LastSeen {
    /** How often {@link #store} should run. */
    public static final Duration PERIOD = Duration.ofMillis(500);

    private static final long PRECISION = Duration.ofMinutes(1).toNanos();

    private final Database database;
    private final LongSupplier nanoTime;

    /** When each client was first seen in its present minute. */
    private final Map<String, Long> seen = new ConcurrentHashMap<>();

    /** The entries of {@link #seen} that are in the database. */
    private final Map<String, Long> stored = new HashMap<>();

    /** Starts with no client seen. */
    public LastSeen(Database database, LongSupplier nanoTime) {
        this.database = database;
        this.nanoTime = nanoTime;
    }

    /** Notes a client. For one that was noted within the minute, this is one look-up in memory. */
    public void note(String client) {
        if (!seen.containsKey(client)) {
            seen.putIfAbsent(client, nanoTime.getAsLong());
        }
    }

    /** Writes the clients that are new in one transaction. After a failure, the next call writes them. */
    public synchronized void store() {
        List<Map.Entry<String, Long>> fresh = seen.entrySet().stream()
                .filter(entry -> !stored.containsKey(entry.getKey()))
                .toList();
        if (!fresh.isEmpty()) {
            database.change(Scope.of(""), sql -> {
                long now = sql.now();
                for (Map.Entry<String, Long> entry : fresh) {
                    Duration age = Duration.ofNanos(nanoTime.getAsLong() - entry.getValue());
                    LastSeenTable.raise(sql, entry.getKey(), now - age.toMillis());
                }
            });
            fresh.forEach(entry -> stored.put(entry.getKey(), entry.getValue()));
        }
        long now = nanoTime.getAsLong();
        stored.entrySet().removeIf(entry -> now - entry.getValue() >= PRECISION && seen.remove(entry.getKey()) != null);
    }
}
