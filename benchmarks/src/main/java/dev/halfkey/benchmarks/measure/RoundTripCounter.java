package dev.halfkey.benchmarks.measure;

import dev.halfkey.Traffic;
import dev.halfkey.benchmarks.harness.Relay;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Splits one operation's bytes by round trip and direction. Relays count the TLS bytes. The frames inside are read from
 * the client's counters while a relay holds the next piece, since the client is then waiting and they do not change.
 */
final class RoundTripCounter {
    /** One round trip. The first on a new connection includes the TLS handshake. */
    record Trip(long sent, long received, long tlsSent, long tlsReceived) {}

    private static final class Entry {
        long sentAfter;
        long receivedBefore;
        long tlsSent;
        long tlsReceived;
    }

    private final Supplier<Traffic> meter;
    private final Traffic start;
    private final List<Entry> entries = new ArrayList<>();

    /** Starts before the operation, on the meter of a client that does nothing else. */
    RoundTripCounter(Supplier<Traffic> meter) {
        this.meter = meter;
        this.start = meter.get();
    }

    /** Returns a watcher for the relay of one server. */
    Relay.Watcher watcher() {
        int[] trip = {0};
        return (toServer, bytes) -> {
            synchronized (this) {
                Traffic now = meter.get();
                if (toServer) {
                    trip[0] = (int) (now.roundTrips() - start.roundTrips());
                    entry(trip[0], now).tlsSent += bytes;
                } else {
                    entry(trip[0], now).tlsReceived += bytes;
                }
                if (toServer || now.roundTrips() - start.roundTrips() == trip[0]) {
                    entry(trip[0], now).sentAfter = now.bytesSent();
                }
            }
        };
    }

    /** Returns the trips, once the operation has ended. */
    synchronized List<Trip> trips() {
        List<Trip> trips = new ArrayList<>();
        Traffic end = meter.get();
        long sentBefore = start.bytesSent();
        for (int i = 0; i < entries.size(); i++) {
            Entry entry = entries.get(i);
            long receivedAfter = i + 1 < entries.size() ? entries.get(i + 1).receivedBefore : end.bytesReceived();
            trips.add(new Trip(
                    entry.sentAfter - sentBefore,
                    receivedAfter - entry.receivedBefore,
                    entry.tlsSent,
                    entry.tlsReceived));
            sentBefore = entry.sentAfter;
        }
        return trips;
    }

    private Entry entry(int trip, Traffic now) {
        while (entries.size() <= trip) {
            Entry entry = new Entry();
            entry.receivedBefore = now.bytesReceived();
            entries.add(entry);
        }
        return entries.get(trip);
    }
}
