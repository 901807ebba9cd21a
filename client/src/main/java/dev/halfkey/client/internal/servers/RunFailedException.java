package dev.halfkey.client.internal.servers;

import dev.halfkey.client.internal.net.Failure;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** A run ended without its result. It reads as the failure that best explains that, and lists each server's. */
public final class RunFailedException extends Failure {
    private static final long serialVersionUID = 1L;

    private final transient SortedMap<Integer, Failure> failures;
    private final boolean attributed;

    /**
     * Lists failures by roster index.
     *
     * @param attributed false if a check failed and any of the servers listed could be the cause
     */
    public RunFailedException(Map<Integer, Failure> failures, boolean attributed) {
        super(worst(new TreeMap<>(failures)));
        this.failures = new TreeMap<>(failures);
        this.attributed = attributed;
    }

    public SortedMap<Integer, Failure> failures() {
        return failures;
    }

    public boolean isAttributed() {
        return attributed;
    }

    /** Returns a failure that trying again would not repair, if there is one. */
    public static Failure worst(SortedMap<Integer, Failure> failures) {
        List<Failure> all = List.copyOf(failures.values());
        return all.stream()
                .filter(failure -> !failure.toException().isRetryable())
                .findFirst()
                .orElse(all.get(0));
    }
}
