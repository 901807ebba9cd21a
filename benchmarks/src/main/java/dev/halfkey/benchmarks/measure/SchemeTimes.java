package dev.halfkey.benchmarks.measure;

import dev.halfkey.Curve;
import dev.halfkey.benchmarks.measure.BenchmarkRun.Recorder;
import dev.halfkey.benchmarks.results.Estimate;
import dev.halfkey.benchmarks.results.Figure;
import dev.halfkey.benchmarks.schemes.SchemeBenchmark;
import dev.halfkey.benchmarks.schemes.Variant;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;

/** Runs {@link SchemeBenchmark} for every scheme and curve. */
final class SchemeTimes {
    private static final Duration ONE_CALL = Duration.ofMillis(10);

    private final BenchmarkRun benchmark;
    private final Plan plan;
    private final Variant variant;
    private final Recorder recorder;

    private SchemeTimes(BenchmarkRun benchmark, Variant variant) {
        this.benchmark = benchmark;
        this.plan = benchmark.plan();
        this.variant = variant;
        this.recorder = benchmark.recorder(variant).with("parties", variant.parties());
    }

    static void measure(BenchmarkRun benchmark) throws RunnerException {
        for (Variant variant : benchmark.plan().variants()) {
            SchemeTimes times = new SchemeTimes(benchmark, variant);
            times.time("create");
            times.time("setup");
            times.sign();
            times.time("refresh");
        }
    }

    private void time(String method) throws RunnerException {
        if (method.equals("setup") && variant.suite().setup().isEmpty()) {
            return;
        }
        // A quick run has time to sign on every curve, and for the rest on the usual ones.
        if (plan.quick()
                && plan.curves().isEmpty()
                && variant.suite().algorithm().signsDigests()
                && variant.curve() != Curve.P256) {
            return;
        }
        ChainedOptionsBuilder options = options(method, plan.millis(1200, 1600), plan.millis(400, 600));
        if (variant.suite().isSlowToCreate()) {
            boolean repeat = !plan.quick() && method.equals("create") && variant.curve() == Curve.P256;
            options = options(method, ONE_CALL, ONE_CALL).warmupIterations(0).measurementIterations(repeat ? 3 : 1);
        }
        recorder.add(method, Jmh.time(Jmh.run(options)), "ms");
    }

    private void sign() throws RunnerException {
        RunResult result = Jmh.run(
                options("sign", plan.millis(2000, 8000), plan.millis(500, 4000)).addProfiler(GCProfiler.class));
        recorder.add("sign", Jmh.time(result), "ms");
        recorder.add("client", share(result, "clientNanos", "aheadNanos"), "ms");
        recorder.add("servers", share(result, "serverNanos"), "ms");
        if (share(result, "aheadNanos").value() > 0) {
            recorder.add("precomputed", share(result, "clientNanos", "serverNanos"), "ms");
        }
        recorder.add("allocation", Jmh.mean(result, iteration -> Jmh.counter(iteration, "gc.alloc.rate.norm")), "B");
    }

    /** A key that takes seconds is made once, so its benchmarks share this JVM. Their time is in modPow either way. */
    private ChainedOptionsBuilder options(String method, Duration warmUp, Duration measurement) {
        benchmark.step(variant + " " + method);
        Map<String, String> parameters = Map.of(
                Figure.SCHEME, variant.scheme().name(),
                Figure.CURVE, variant.curve().name());
        return new Jmh.Case(SchemeBenchmark.class.getName() + "." + method, parameters)
                .options(warmUp, measurement)
                .forks(variant.suite().isSlowToCreate() ? 0 : 1);
    }

    private static Estimate share(RunResult result, String... counters) {
        return Jmh.mean(
                result,
                iteration -> Arrays.stream(counters)
                                .mapToDouble(counter -> Jmh.counter(iteration, counter))
                                .sum()
                        / Jmh.counter(iteration, "signatures")
                        / 1e6);
    }
}
