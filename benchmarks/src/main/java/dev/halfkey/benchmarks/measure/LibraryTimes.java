package dev.halfkey.benchmarks.measure;

import dev.halfkey.Curve;
import dev.halfkey.Scheme;
import dev.halfkey.benchmarks.measure.BenchmarkRun.Recorder;
import dev.halfkey.benchmarks.measure.Jmh.Case;
import dev.halfkey.benchmarks.results.Figure;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;

/** Runs the JMH classes of the baselines and primitives, which bring their own parameters. */
final class LibraryTimes {
    static final String PACKAGE = "dev.halfkey.benchmarks.";

    /** Every case costs a JVM. So unless curves are named, only these primitives run on curves other than P-256. */
    private static final Set<String> ON_EVERY_CURVE =
            Set.of("Field.product", "Point.variableBase", "BouncyCastle.variableBase");

    /** The targets rest on these or are checked against them, so they get longer, and a quick run keeps them. */
    private static final Set<String> TARGETS = Set.of(
            "Point.variableBase",
            "BouncyCastle.variableBase",
            "Lindell.whole",
            "Lindell.precomputed",
            "Lindell.bareModPow");

    private LibraryTimes() {}

    static void baselines(BenchmarkRun benchmark) throws RunnerException {
        Plan plan = benchmark.plan();
        for (Case test : cases(plan, "schemes.SinglePartyBenchmark.")) {
            if (!plan.quick() || isUsual(plan, test)) {
                run(benchmark, test, test.options(plan.millis(800, 1200), plan.millis(300, 500)));
            }
        }
    }

    static void primitives(BenchmarkRun benchmark) throws RunnerException {
        Plan plan = benchmark.plan();
        for (Case test : cases(plan, "primitives.")) {
            boolean usual = isUsual(plan, test);
            if (TARGETS.contains(test.name()) && (usual || !plan.quick())) {
                run(benchmark, test, test.options(plan.millis(800, 3000), plan.millis(400, 3000)));
            } else if (!plan.quick() && (usual || ON_EVERY_CURVE.contains(test.name()))) {
                run(benchmark, test, test.options(Duration.ofMillis(700), Duration.ofMillis(300)));
            }
        }
    }

    private static List<Case> cases(Plan plan, String prefix) {
        return Jmh.cases(PACKAGE + prefix).stream()
                .filter(test -> Stream.ofNullable(test.parameters().get(Figure.CURVE))
                        .allMatch(curve -> plan.wants(Curve.forName(curve))))
                .filter(test -> !isPaillier(test) || plan.wants(Scheme.LINDELL))
                .toList();
    }

    private static boolean isPaillier(Case test) {
        return test.name().startsWith("Paillier") || test.name().startsWith("Lindell");
    }

    /** Tells whether a case has the default curve and modulus, or curves were named. */
    private static boolean isUsual(Plan plan, Case test) {
        return !plan.curves().isEmpty()
                || (test.parameters().getOrDefault(Figure.CURVE, "P-256").equals("P-256")
                        && test.parameters().getOrDefault("bits", "3072").equals("3072"));
    }

    private static void run(BenchmarkRun benchmark, Case test, ChainedOptionsBuilder options) throws RunnerException {
        benchmark.step(test.toString());
        Recorder recorder = benchmark.recorder();
        for (Map.Entry<String, String> parameter : test.parameters().entrySet()) {
            recorder = recorder.with(parameter.getKey(), parameter.getValue());
        }
        recorder.add(test.name(), Jmh.time(Jmh.run(options)), "ms");
    }
}
