package dev.halfkey.benchmarks.compare;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.benchmarks.results.Estimate;
import dev.halfkey.benchmarks.schemes.Variant;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Presigning;
import dev.halfkey.internal.simulation.Network.Outcome;
import dev.halfkey.internal.simulation.Simulation;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Locale;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints how many times as long one scheme signs as another, with all parties on one thread. */
@Command(name = "bin/bench versus", description = "Times two schemes' signing on one thread, in alternation.")
public final class CompareSchemes extends Comparison {
    private static final Duration WARM_UP = Duration.ofSeconds(5);
    private static final Duration TURN = Duration.ofSeconds(1);
    private static final int PAIRS = 6;

    @Parameters(index = "0", paramLabel = "SCHEME", description = "The scheme to time.")
    String scheme = "";

    @Parameters(index = "1", paramLabel = "BASELINE", description = "The scheme whose time counts as 1.")
    String baseline = "";

    @Option(names = "--curve", description = "Default: ${DEFAULT-VALUE}.")
    String curve = "P-256";

    @Option(names = "--presigned", description = "SCHEME signs with presignatures, which it makes off the clock.")
    boolean presigned;

    /** Runs the command. */
    public static void main(String[] args) {
        System.exit(new CompareSchemes().parser().execute(args));
    }

    @Override
    public Integer call() throws Abort {
        try {
            compare(Variant.of(scheme, curve), Variant.of(baseline, curve));
            return 0;
        } catch (SigningException e) {
            System.err.println("bench: " + e.getMessage());
            return CommandLine.ExitCode.USAGE;
        }
    }

    private void compare(Variant first, Variant second) throws Abort {
        Simulation key = warmKey(first);
        Simulation other = warmKey(second);
        if (presigned) {
            timePresigned(key, WARM_UP);
        }
        double[] ratios = new double[PAIRS];
        for (int i = 0; i < PAIRS; i++) {
            double time = presigned ? timePresigned(key, TURN) : CompareLibrary.timeOurs(key, TURN);
            double otherTime = CompareLibrary.timeOurs(other, TURN);
            ratios[i] = time / otherTime;
            System.out.printf(Locale.ROOT, "%s %.2f ms, %s %.2f ms%n", first, time, second, otherTime);
        }
        Estimate ratio = Estimate.mean(ratios);
        System.out.printf(
                Locale.ROOT,
                "%s takes %.2f +/- %.2f times as long as %s%n",
                first,
                ratio.value(),
                ratio.marginOrZero(),
                second);
    }

    /** Returns the milliseconds of processor time for each signature, once its presignature exists. */
    private static double timePresigned(Simulation key, Duration time) throws Abort {
        Presigning scheme = key.key()
                .suite()
                .presigning(key.key())
                .orElseThrow(() ->
                        new SigningException(ErrorCode.BAD_INPUT, "That scheme cannot presign. Drop --presigned."));
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long spent = 0;
        int count = 0;
        while (spent < time.toNanos()) {
            for (Outcome<Presigning.OnClient, Presigning.OnServer> one : key.presign(scheme.batchSize())) {
                long start = threads.getCurrentThreadCpuTime();
                key.sign(key.request(new byte[32]), one);
                spent += threads.getCurrentThreadCpuTime() - start;
                count++;
            }
        }
        return spent / 1e6 / count;
    }

    private static Simulation warmKey(Variant variant) throws Abort {
        int parties = variant.parties();
        Simulation key = new Simulation(
                        variant.suite(), variant.curve(), parties, parties, true, new SecureRandom(), Runnable::run)
                .create();
        CompareLibrary.timeOurs(key, WARM_UP);
        return key;
    }
}
