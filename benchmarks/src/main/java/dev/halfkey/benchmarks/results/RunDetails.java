package dev.halfkey.benchmarks.results;

import java.util.List;

/**
 * One run of one part.
 *
 * @param started an ISO 8601 instant
 * @param quick whether it took fewer and shorter samples
 */
public record RunDetails(
        String part, Machine machine, String started, long seconds, boolean quick, List<Figure> figures) {
    /** Refuses a run that a damaged file left incomplete. */
    public RunDetails {
        if (part == null || machine == null || started == null || figures == null) {
            throw new IllegalArgumentException("a run is incomplete");
        }
        figures = List.copyOf(figures);
    }
}
