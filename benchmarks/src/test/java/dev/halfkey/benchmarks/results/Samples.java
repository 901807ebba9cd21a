package dev.halfkey.benchmarks.results;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Made-up figures for tests of saving and rendering. */
public final class Samples {
    private static final Machine MACHINE = new Machine("Test processor", 2, 4096, "Linux amd64", "Test VM 17");

    private Samples() {}

    /** Returns a figure with a margin of a hundredth. The tags alternate with their values. */
    public static Figure figure(String name, double value, String... tags) {
        Map<String, String> map = new LinkedHashMap<>();
        for (int i = 0; i < tags.length; i += 2) {
            map.put(tags[i], tags[i + 1]);
        }
        return new Figure(name, map, new Estimate(value, value / 100), "ms");
    }

    /** Returns a DKLs signing time. */
    public static Figure dkls(String curve, double millis) {
        return figure("sign", millis, "scheme", "dkls", "curve", curve, "parties", "2");
    }

    /** Returns a run of a part. */
    public static RunDetails run(String part, Figure... figures) {
        return new RunDetails(part, MACHINE, "2026-01-02T03:04:05Z", 60, false, List.of(figures));
    }
}
