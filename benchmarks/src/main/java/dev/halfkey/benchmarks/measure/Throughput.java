package dev.halfkey.benchmarks.measure;

import dev.halfkey.benchmarks.harness.Account;
import dev.halfkey.benchmarks.harness.KeyCopies;
import dev.halfkey.benchmarks.harness.Load;
import dev.halfkey.benchmarks.harness.ServerProcess;
import dev.halfkey.benchmarks.measure.BenchmarkRun.Recorder;
import dev.halfkey.benchmarks.results.Estimate;
import dev.halfkey.benchmarks.schemes.Variant;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.simulation.Simulation;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** Signatures a second from one server process, with the client on the same cores. */
final class Throughput {
    /** The most connections in ordinary load. */
    static final int MOST_CONNECTIONS = 256;

    private static final int MANY_KEYS = 100;
    private static final int STORED_CONNECTIONS = 16;
    private static final int STORED_PER_HELD = 10;

    private final BenchmarkRun benchmark;
    private final ServerProcess server;
    private final Account account;
    private final Simulation inProcess = Variant.DEFAULT.simulate().create();

    private Throughput(BenchmarkRun benchmark) throws IOException, InterruptedException, Abort {
        this.benchmark = benchmark;
        this.server = benchmark.cluster().first();
        this.account = Account.create(benchmark.workspace(), List.of(server.endpoint()));
    }

    /** Varies the connections, on one key and on many. */
    static void connections(BenchmarkRun benchmark) throws IOException, InterruptedException, Abort {
        if (!benchmark.plan().wantsDefault()) {
            return;
        }
        Throughput test = new Throughput(benchmark);
        try (SigningClient client = test.account.open(MOST_CONNECTIONS)) {
            List<SigningKey> keys = test.warmKeys(client, benchmark.plan().millis(4000, 60_000));

            for (int connections : benchmark
                    .plan()
                    .pick(List.of(1, 16, MOST_CONNECTIONS), List.of(1, 2, 4, 16, 64, MOST_CONNECTIONS))) {
                Recorder recorder = benchmark.recorder(Variant.DEFAULT).with("connections", connections);
                benchmark.step(connections + " connections");
                test.run(() -> keys.get(0), connections, recorder.with("keys", 1));
                test.run(anyOf(keys), connections, recorder.with("keys", MANY_KEYS));
            }
        }
    }

    /** Compares a small store with a large one, from which the same keys sign, or a different key every time. */
    static void storedKeys(BenchmarkRun benchmark) throws IOException, InterruptedException, Abort {
        if (!benchmark.plan().wantsDefault()) {
            return;
        }
        Throughput test = new Throughput(benchmark);
        int stored = benchmark.plan().pick(20_000, 100_000);
        Recorder recorder = benchmark.recorder(Variant.DEFAULT).with("connections", STORED_CONNECTIONS);
        try (SigningClient client = test.account.open(STORED_CONNECTIONS)) {
            List<SigningKey> keys = test.warmKeys(client, benchmark.plan().millis(1000, 3000));
            Recorder usual = recorder.with("keys", MANY_KEYS);
            test.run(anyOf(keys), STORED_CONNECTIONS, usual.with("stored", MANY_KEYS));

            benchmark.step("storing " + stored + " keys");
            List<String> names = new ArrayList<>(KeyCopies.add(
                    test.server.endpoint(), test.account, keys.get(0).name(), stored, STORED_PER_HELD));
            Collections.shuffle(names);
            benchmark.step("signing among " + stored + " keys");
            test.run(anyOf(keys), STORED_CONNECTIONS, usual.with("stored", stored));
            AtomicInteger next = new AtomicInteger();
            Supplier<SigningKey> inTurn = () -> client.key(names.get(next.getAndIncrement() % names.size()));
            Load.steady(inTurn, 1, Duration.ZERO, benchmark.plan().millis(300, 15_000));
            test.run(
                    inTurn,
                    STORED_CONNECTIONS,
                    recorder.with("keys", names.size()).with("stored", stored));
        }
    }

    private List<SigningKey> warmKeys(SigningClient client, Duration time) throws InterruptedException, Abort {
        benchmark.step("creating keys and warming up");
        List<SigningKey> keys = Account.createKeys(client, MANY_KEYS);
        timeInProcess(time.dividedBy(4));
        // One connection leaves a core to the compilers.
        Load.steady(anyOf(keys), 1, Duration.ZERO, time);
        return keys;
    }

    private void run(Supplier<SigningKey> keys, int connections, Recorder recorder) throws InterruptedException, Abort {
        Plan plan = benchmark.plan();
        recorder.add("inProcess", timeInProcess(plan.millis(100, 600)), "ms");
        Load load = Load.steady(keys, connections, plan.millis(300, 600), plan.millis(1200, 4800));
        recorder.add("rate", load.rate(), "/s");
        recorder.add("p50", Estimate.median(load.millis()), "ms");
        recorder.add("p99", Estimate.quantile(0.99, load.millis()), "ms");
    }

    /** A shared machine's speed drifts over minutes, so the in-process time is measured beside each rate. */
    private Estimate timeInProcess(Duration time) throws Abort, InterruptedException {
        return Estimate.median(
                Latency.sample(Variant.DEFAULT, message -> inProcess.sign(inProcess.request(message)), time));
    }

    private static Supplier<SigningKey> anyOf(List<SigningKey> keys) {
        return () -> keys.get(ThreadLocalRandom.current().nextInt(keys.size()));
    }
}
