package dev.halfkey.benchmarks.compare;

import dev.halfkey.Curve;
import dev.halfkey.KeySpec;
import dev.halfkey.benchmarks.harness.Account;
import dev.halfkey.benchmarks.harness.Cluster;
import dev.halfkey.benchmarks.harness.Load;
import dev.halfkey.benchmarks.harness.ServerProcess;
import dev.halfkey.benchmarks.harness.Workspace;
import dev.halfkey.benchmarks.results.Estimate;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Prints the median of a new server's first 200 signatures, as a multiple of a steady server's. One warm client signs
 * with DKLs on P-256. The steady server makes 200 just before each new one starts, and 200 just after it has stopped.
 */
@Command(name = "bin/bench start", description = "Times a new server's first 200 signatures against a steady server's.")
public final class FirstMinute extends Comparison {
    private static final int SIGNATURES = 200;

    /** When the client comes. */
    enum Arrival {
        /** Once the server has logged the end of its warm-up. */
        WARMED,
        /** As soon as the server listens, so that the warm-up gives way to it. */
        AT_ONCE,
        /** As soon as a server without a warm-up listens. */
        COLD
    }

    @Option(names = "--arrival", description = "${COMPLETION-CANDIDATES}. Default: ${DEFAULT-VALUE}.", split = ",")
    List<Arrival> arrivals = List.of(Arrival.WARMED, Arrival.AT_ONCE);

    @Option(names = "--servers", description = "New servers for each arrival. Default: ${DEFAULT-VALUE}.")
    int servers = 3;

    @Option(names = "--steady-after", paramLabel = "SECONDS", description = "Default: ${DEFAULT-VALUE}.")
    int steadySeconds = 35;

    /** Runs the command. */
    public static void main(String[] args) {
        System.exit(new FirstMinute().parser().execute(args));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (Workspace workspace = new Workspace(Files.createDirectories(Path.of("target")));
                ServerProcess steady = new ServerProcess(workspace, Cluster.HEAP_MIB);
                SigningClient client =
                        Account.create(workspace, List.of(steady.endpoint())).open(1)) {
            SigningKey key = client.createKey("key", KeySpec.of(Curve.P256));
            long warm = System.nanoTime() + TimeUnit.SECONDS.toNanos(steadySeconds);
            do {
                median(key);
            } while (System.nanoTime() - warm < 0);

            for (Arrival arrival : arrivals) {
                double[] ratios = new double[servers];
                for (int i = 0; i < servers; i++) {
                    double before = median(key);
                    double first = newServer(workspace, arrival);
                    double usual = (before + median(key)) / 2;
                    ratios[i] = first / usual;
                    System.out.printf(Locale.ROOT, "%s: first %.2f ms, steady %.2f ms%n", arrival, first, usual);
                }
                Estimate ratio = Estimate.mean(ratios);
                System.out.printf(
                        Locale.ROOT,
                        "%s: %.2f +/- %.2f times the steady median%n",
                        arrival,
                        ratio.value(),
                        ratio.marginOrZero());
            }
        }
        return 0;
    }

    private static double newServer(Workspace workspace, Arrival arrival) throws IOException, InterruptedException {
        try (ServerProcess server = new ServerProcess(workspace, Cluster.HEAP_MIB, arrival != Arrival.COLD)) {
            if (arrival == Arrival.WARMED) {
                System.out.println(server.awaitWarmUp());
            }
            try (SigningClient client =
                    Account.create(workspace, List.of(server.endpoint())).open(1)) {
                return median(client.createKey("key", KeySpec.of(Curve.P256)));
            }
        }
    }

    private static double median(SigningKey key) {
        double[] millis = new double[SIGNATURES];
        for (int i = 0; i < SIGNATURES; i++) {
            long start = System.nanoTime();
            key.sign(Load.message());
            millis[i] = (System.nanoTime() - start) / 1e6;
        }
        return Estimate.median(millis).value();
    }
}
