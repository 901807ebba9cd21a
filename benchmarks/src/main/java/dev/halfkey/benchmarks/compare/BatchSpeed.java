package dev.halfkey.benchmarks.compare;

import dev.halfkey.Curve;
import dev.halfkey.KeySpec;
import dev.halfkey.Scheme;
import dev.halfkey.benchmarks.harness.Account;
import dev.halfkey.benchmarks.harness.Cluster;
import dev.halfkey.benchmarks.harness.LinkProfile;
import dev.halfkey.benchmarks.harness.Load;
import dev.halfkey.benchmarks.harness.Relay;
import dev.halfkey.benchmarks.harness.ServerProcess;
import dev.halfkey.benchmarks.harness.Workspace;
import dev.halfkey.benchmarks.results.Estimate;
import dev.halfkey.client.SigningBatch;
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

/** Prints how much faster 100 signatures are in a batch than one by one, on the broadband link. */
@Command(name = "bin/bench batch", description = "Times 100 signatures in a batch against one by one, in alternation.")
public final class BatchSpeed extends Comparison {
    private static final int INPUTS = 100;
    private static final LinkProfile FAST = new LinkProfile("", 0, 10_000, 10_000);
    private static final LinkProfile BROADBAND = new LinkProfile("broadband", 20, 20, 100);

    @Option(names = "--scheme", description = "One that signs with two parties. Default: ${DEFAULT-VALUE}.")
    String scheme = "frost";

    @Option(names = "--curve", description = "Default: ${DEFAULT-VALUE}.")
    String curve = "Ed25519";

    @Option(names = "--pairs", description = "Default: ${DEFAULT-VALUE}.")
    int pairs = 12;

    @Option(names = "--warm-up", paramLabel = "SECONDS", description = "Default: ${DEFAULT-VALUE}.")
    int warmUpSeconds = 25;

    /** Runs the command. */
    public static void main(String[] args) {
        System.exit(new BatchSpeed().parser().execute(args));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (Workspace workspace = new Workspace(Files.createDirectories(Path.of("target")));
                ServerProcess server = new ServerProcess(workspace, Cluster.HEAP_MIB);
                Relay relay = new Relay(server.endpoint().port(), FAST);
                SigningClient client = Account.create(
                                workspace, List.of(server.endpoint().through(relay)))
                        .open(1)) {
            SigningKey key = client.createKey("key", KeySpec.of(Scheme.forName(scheme), Curve.forName(curve)));
            long warm = System.nanoTime() + TimeUnit.SECONDS.toNanos(warmUpSeconds);
            do {
                millis(key, false);
                millis(key, true);
            } while (System.nanoTime() - warm < 0);

            relay.use(BROADBAND);
            double[][] millis = new double[2][pairs];
            double[] ratios = new double[pairs];
            for (int pair = 0; pair < pairs; pair++) {
                for (int side : new int[] {pair % 2, 1 - pair % 2}) {
                    millis[side][pair] = millis(key, side == 1);
                }
                ratios[pair] = millis[0][pair] / millis[1][pair];
            }
            Estimate ratio = Estimate.mean(ratios);
            System.out.printf(
                    Locale.ROOT,
                    "%d signatures of %s on %s: one by one %.0f ms, in a batch %.1f ms, %.1f +/- %.1f times as fast%n",
                    INPUTS,
                    scheme,
                    curve,
                    Estimate.median(millis[0]).value(),
                    Estimate.median(millis[1]).value(),
                    ratio.value(),
                    ratio.marginOrZero());
        }
        return 0;
    }

    private static double millis(SigningKey key, boolean together) {
        long start = System.nanoTime();
        SigningBatch batch = new SigningBatch();
        for (int i = 0; i < INPUTS; i++) {
            if (together) {
                batch.add(key, Load.message());
            } else {
                key.sign(Load.message());
            }
        }
        batch.sign().forEach(SigningBatch.Result::signature);
        return (System.nanoTime() - start) / 1e6;
    }
}
