package dev.halfkey.server.internal.runtime;

import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.proto.wire.Response;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** What a node counts. No label holds text from a client, so none can leak a name or grow without bound. */
public final class Metrics {
    private static final long[] BUCKET_MILLIS = {1, 2, 5, 10, 25, 50, 100, 250, 1000, 5000};

    private final @Nullable MeterRegistry registry;
    private final Map<List<Object>, Timer> signatures = new ConcurrentHashMap<>();

    /** Counts into a registry, or nowhere. */
    public Metrics(@Nullable MeterRegistry registry) {
        this.registry = registry;
        if (registry != null) {
            // An alert on the first increase needs the zero before it.
            registry.counter("halfkey.locks");
            registry.counter("halfkey.strikes");
        }
    }

    /** Counts a response by its kind of request and its error code. */
    public void answered(String request, Response response) {
        if (registry != null) {
            String result =
                    response.hasError() ? response.getError().getCode().name().toLowerCase(Locale.ROOT) : "ok";
            registry.counter("halfkey.requests", "request", request, "result", result)
                    .increment();
        }
    }

    /** Counts a connection that the server closed, by reason. */
    public void dropped(String reason) {
        count("halfkey.connections.dropped", "reason", reason);
    }

    /** Publishes a level. */
    public void gauge(String name, Supplier<Number> value) {
        if (registry != null) {
            Gauge.builder(name, value).register(registry);
        }
    }

    /** Counts a signature and its time. */
    public void signed(KeyInfo key, long nanos) {
        MeterRegistry meters = registry;
        if (meters != null) {
            signatures
                    .computeIfAbsent(
                            List.of(key.suite(), key.curve()),
                            unused -> Timer.builder("halfkey.signatures")
                                    .tag("scheme", key.suite().scheme().name())
                                    .tag("curve", key.curve().name())
                                    .serviceLevelObjectives(LongStream.of(BUCKET_MILLIS)
                                            .mapToObj(Duration::ofMillis)
                                            .toArray(Duration[]::new))
                                    .register(meters))
                    .record(nanos, TimeUnit.NANOSECONDS);
        }
    }

    /** Counts a lock. */
    public void locked() {
        count("halfkey.locks");
    }

    /** Counts an abandoned attempt to decrypt. */
    public void abandoned() {
        count("halfkey.strikes");
    }

    private void count(String name, String... tags) {
        if (registry != null) {
            registry.counter(name, tags).increment();
        }
    }
}
