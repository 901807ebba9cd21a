package dev.halfkey.benchmarks.compare;

import dev.halfkey.SigningException;
import dev.halfkey.benchmarks.results.Estimate;
import dev.halfkey.benchmarks.schemes.Variant;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.simulation.Simulation;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints how many times as fast as another library Halfkey signs, by the processor time of all parties. */
@Command(name = "bin/bench rival", description = "Times signing against another library, in alternation.")
public final class CompareLibrary extends Comparison {
    private static final Duration WARM_UP = Duration.ofSeconds(12);
    private static final Duration TURN = Duration.ofSeconds(1);

    @Parameters(
            arity = "1..*",
            paramLabel = "COMMAND",
            description = "Prints the other library's milliseconds of processor time for one signature, and no more.")
    List<String> command = new ArrayList<>();

    @Option(names = "--scheme", description = "Default: ${DEFAULT-VALUE}.")
    String scheme = "dkls";

    @Option(names = "--curve", description = "Default: ${DEFAULT-VALUE}.")
    String curve = "secp256k1";

    @Option(names = "--pairs", description = "How many turns each side gets, at least 3. Default: ${DEFAULT-VALUE}.")
    int pairs = 6;

    /** Runs the command. */
    public static void main(String[] args) {
        System.exit(new CompareLibrary().parser().setStopAtPositional(true).execute(args));
    }

    @Override
    public Integer call() throws Abort, InterruptedException {
        try {
            if (pairs < 3) {
                throw new IOException("A margin needs at least three pairs. Raise --pairs.");
            }
            compare(Variant.of(scheme, curve).simulate().create());
            return 0;
        } catch (IOException | SigningException e) {
            System.err.println("bench: " + e.getMessage());
            return CommandLine.ExitCode.USAGE;
        }
    }

    private void compare(Simulation key) throws Abort, IOException, InterruptedException {
        timeOurs(key, WARM_UP);
        double[] ratios = new double[pairs];
        for (int i = 0; i < pairs; i++) {
            double theirs = timeTheirs();
            double ours = timeOurs(key, TURN);
            ratios[i] = theirs / ours;
            System.out.printf(Locale.ROOT, "Halfkey %.2f ms, other %.2f ms, ratio %.2f%n", ours, theirs, ratios[i]);
        }
        Estimate ratio = Estimate.mean(ratios);
        DoubleSummaryStatistics range = Arrays.stream(ratios).summaryStatistics();
        System.out.printf(
                Locale.ROOT,
                "%s on %s is %.2f +/- %.2f times as fast; the pairs lie between %.2f and %.2f%n",
                scheme,
                curve,
                ratio.value(),
                ratio.marginOrZero(),
                range.getMin(),
                range.getMax());
    }

    static double timeOurs(Simulation key, Duration time) throws Abort {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long start = threads.getCurrentThreadCpuTime();
        long spent = 0;
        int count = 0;
        while (spent < time.toNanos()) {
            key.sign(key.request(new byte[32]));
            count++;
            spent = threads.getCurrentThreadCpuTime() - start;
        }
        return spent / 1e6 / count;
    }

    private double timeTheirs() throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String said = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
        if (process.waitFor() != 0 || !said.matches("[0-9]+(\\.[0-9]+)?")) {
            throw new IOException(command.get(0) + " exited with " + process.exitValue() + " and printed '" + said
                    + "'. It must exit with 0 and print one number.");
        }
        return Double.parseDouble(said);
    }
}
