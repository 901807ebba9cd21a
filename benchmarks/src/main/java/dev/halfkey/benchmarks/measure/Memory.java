package dev.halfkey.benchmarks.measure;

import dev.halfkey.benchmarks.measure.BenchmarkRun.Recorder;
import dev.halfkey.benchmarks.results.Estimate;
import dev.halfkey.benchmarks.rig.Account;
import dev.halfkey.benchmarks.rig.Crowd;
import dev.halfkey.benchmarks.rig.Load;
import dev.halfkey.benchmarks.rig.ServerProcess;
import dev.halfkey.benchmarks.schemes.Variant;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.internal.protocol.Abort;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** What a server needs of its heap. Each test has a new server process with default limits. */
final class Memory {
    private static final int SMALL_HEAP_MIB = 128;
    private static final int HEAP_MIB = 256;
    private static final int OVERLOAD_FACTOR = 10;
    private static final int SOAK_CONNECTIONS = 8;
    private static final Duration LONGEST_SOAK = Duration.ofMinutes(10);

    private Memory() {}

    /** Finds the first of two heaps on which every connection of a crowd is served. */
    static void smallestHeap(BenchmarkRun sitting) throws IOException, InterruptedException, Abort {
        int connections = sitting.plan().pick(100, 1000);
        if (sitting.plan().wantsDefault() && !crowd(sitting, SMALL_HEAP_MIB, connections, SOAK_CONNECTIONS)) {
            crowd(sitting, HEAP_MIB, connections, SOAK_CONNECTIONS);
        }
    }

    /** Opens ten times the connections of ordinary load. */
    static void overload(BenchmarkRun sitting) throws IOException, InterruptedException, Abort {
        int usual = sitting.plan().pick(32, Throughput.MOST_CONNECTIONS);
        if (sitting.plan().wantsDefault()) {
            crowd(sitting, HEAP_MIB, OVERLOAD_FACTOR * usual, usual);
        }
    }

    /** Signs for a long time, and stops now and then to weigh the live heap. */
    static void soak(BenchmarkRun sitting) throws IOException, InterruptedException {
        if (!sitting.plan().wantsDefault()) {
            return;
        }
        int stops = sitting.plan().pick(3, 10);
        int between = sitting.plan().pick(500, 10_000);
        try (ServerProcess server = new ServerProcess(sitting.workspace(), HEAP_MIB);
                SigningClient client = account(sitting, server).open(SOAK_CONNECTIONS)) {
            SigningKey key = Account.key(client, Variant.DEFAULT);
            long signed = 0;
            for (int stop = 0; stop < stops; stop++) {
                sitting.step(signed + " of " + stops * between + " signatures");
                signed += Load.burst(key, SOAK_CONNECTIONS, between, LONGEST_SOAK.dividedBy(stops));
                sitting.recorder(Variant.DEFAULT)
                        .with("heap", HEAP_MIB)
                        .with("signatures", signed)
                        .add("live", Estimate.exactly(server.liveHeapMib()), "MiB");
            }
        }
    }

    /** Records what became of each connection, and tells whether all were served. */
    private static boolean crowd(BenchmarkRun sitting, int heapMib, int connections, int atOnce)
            throws IOException, InterruptedException, Abort {
        sitting.step(connections + " connections on " + heapMib + " MiB");
        Recorder recorder =
                sitting.recorder(Variant.DEFAULT).with("heap", heapMib).with("connections", connections);
        try (ServerProcess server = new ServerProcess(sitting.workspace(), heapMib)) {
            Account account = account(sitting, server);
            String key;
            try (SigningClient client = account.open(1)) {
                key = Account.key(client, Variant.DEFAULT).name();
            }
            try (Crowd crowd = new Crowd(account, key, connections, atOnce)) {
                crowd.gather();
                crowd.sign();
                recorder.count("served", crowd.served(), "");
                recorder.count("refused", crowd.refused(), "");
                recorder.count("failed", connections - crowd.served() - crowd.refused(), "");
                if (server.isAlive()) {
                    recorder.add("live", Estimate.exactly(server.liveHeapMib()), "MiB");
                }
                return crowd.served() == connections;
            }
        }
    }

    private static Account account(BenchmarkRun sitting, ServerProcess server) throws IOException {
        return Account.create(sitting.workspace(), List.of(server.endpoint()));
    }
}
