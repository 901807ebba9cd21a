package dev.halfkey.server.internal.runtime;

import java.util.LinkedHashMap;
import java.util.Map;

/** Decides which events of one period get a record of their own, and counts the rest. Any thread may use it. */
public final class RepeatCounter<T> {
    /**
     * What went unrecorded in a period.
     *
     * @param repeats for each event that came again after its record, how often
     * @param overQuota how many events came when no record was left for them
     */
    public record Counts<T>(Map<T, Long> repeats, long overQuota) {}

    private final int quota;
    private Map<T, Long> repeats = new LinkedHashMap<>();
    private long overQuota;

    /** Allows so many different events in each period. */
    public RepeatCounter(int quota) {
        this.quota = quota;
    }

    /** Tells whether the caller is to record the event. If not, it has been counted. */
    public synchronized boolean isFirst(T event) {
        if (repeats.computeIfPresent(event, (same, count) -> count + 1) != null) {
            return false;
        }
        if (repeats.size() >= quota) {
            overQuota++;
            return false;
        }
        repeats.put(event, 0L);
        return true;
    }

    /** Ends the period. */
    public synchronized Counts<T> reset() {
        repeats.values().removeIf(count -> count == 0);
        Counts<T> counts = new Counts<>(repeats, overQuota);
        repeats = new LinkedHashMap<>();
        overQuota = 0;
        return counts;
    }

    /** Counts an event whose record could not be written. */
    synchronized void missed(T event) {
        repeats.merge(event, 1L, Long::sum);
    }
}
