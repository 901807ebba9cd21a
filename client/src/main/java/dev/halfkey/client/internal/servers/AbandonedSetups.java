package dev.halfkey.client.internal.servers;

import dev.halfkey.SigningException;
import dev.halfkey.client.internal.net.Call;
import dev.halfkey.client.internal.store.Home;
import dev.halfkey.proto.store.ServerRecord;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Counts the setups that each server abandoned after it had seen the client's OT responses. A server that guesses at
 * the OT secret must abandon a setup whenever it is wrong, so 2^k of them can give it about k bits. Thread-safe.
 */
public final class AbandonedSetups {
    /** Broken networks and overloaded servers abandon setups too, so a few are no cause for alarm. */
    private static final int WARN_FROM = 16;

    private static final long LONGEST_WAIT = TimeUnit.SECONDS.toNanos(1);

    private final Home home;

    /** Counts that could not be written down, by server name. They last as long as this client. */
    private final Map<String, Integer> unrecorded = new ConcurrentHashMap<>();

    private final Map<String, Integer> warnedAt = new HashMap<>();

    AbandonedSetups(Home home) {
        this.home = home;
    }

    /** Adds one to a server's total. From the threshold on, it warns once and then each time the total has doubled. */
    public synchronized void add(ServerRecord server, Call call) {
        String name = server.getName();
        int pending = unrecorded.merge(name, 1, Integer::sum);
        long wait = Math.max(0, Math.min(LONGEST_WAIT, call.nanosToQueue()));
        ServerRecord stored = server;
        try {
            stored = ServerRecords.change(
                    home, name, wait, record -> record.setAbandonedSetups(record.getAbandonedSetups() + pending));
            unrecorded.remove(name);
        } catch (SigningException e) {
            // A home that is read-only or locked still signs.
        }
        int total = withUnrecorded(stored).getAbandonedSetups();
        if (total >= Math.max(WARN_FROM, 2 * warnedAt.getOrDefault(name, 0))) {
            warnedAt.put(name, total);
            System.getLogger("dev.halfkey.client")
                    .log(
                            System.Logger.Level.WARNING,
                            "Server '" + name + "' has abandoned " + total + " OT setups at their last step. Unless a"
                                    + " broken network or overload explains that, it may be guessing at this client's"
                                    + " secret. Find out why.");
        }
    }

    ServerRecord withUnrecorded(ServerRecord server) {
        return server.toBuilder()
                .setAbandonedSetups(server.getAbandonedSetups() + unrecorded.getOrDefault(server.getName(), 0))
                .build();
    }
}
