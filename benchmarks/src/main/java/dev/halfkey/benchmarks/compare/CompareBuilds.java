package dev.halfkey.benchmarks.compare;

import dev.halfkey.benchmarks.harness.Workspace;
import dev.halfkey.benchmarks.results.Estimate;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints the time of a signature through the API in this build, as a multiple of another build's. */
@Command(name = "bin/bench against", description = "Times signing in this build against another, in alternation.")
public final class CompareBuilds extends Comparison {
    private static final long TURN_MILLIS = 500;
    private static final int TURNS = 12;

    @Parameters(paramLabel = "JAR", description = "The other build's halfkey-bench.jar.")
    Path other = Path.of("");

    @Option(names = "--scheme", description = "Default: ${DEFAULT-VALUE}.")
    String scheme = "dkls";

    @Option(names = "--curve", description = "Default: ${DEFAULT-VALUE}.")
    String curve = "P-256";

    @Option(names = "--threads", description = "With more than one, compare throughput. Default: ${DEFAULT-VALUE}.")
    int threads = 1;

    @Option(names = "--policy", paramLabel = "FILE", description = "A policy for this build's server alone.")
    String policy = "";

    @Option(names = "--presigned", description = "Sign with dkls23 presignatures in this build alone, on one thread.")
    boolean presigned;

    @Option(names = "--rest", paramLabel = "MILLIS", description = "A pause after each signature, to precompute in.")
    int restMillis;

    @Option(names = "--create", description = "Time the creation of keys, and not signing.")
    boolean create;

    @Option(names = "--warm-up", paramLabel = "SECONDS", description = "Default: ${DEFAULT-VALUE}.")
    int warmUpSeconds = 35;

    @Option(names = "--pairs", description = "How many pairs of JVMs to start, at least 2. Default: ${DEFAULT-VALUE}.")
    int pairs = 4;

    /** Runs the command. */
    public static void main(String[] args) {
        System.exit(new CompareBuilds().parser().execute(args));
    }

    @Override
    public Integer call() throws IOException {
        if (!Files.isRegularFile(other) || pairs < 2 || threads < 1) {
            System.err.println("bench: Name the other build's halfkey-bench.jar, at least two pairs and a thread.");
            return CommandLine.ExitCode.USAGE;
        }
        if (presigned && threads > 1) {
            System.err.println("bench: Presigning moves work and adds no throughput. Drop --threads or --presigned.");
            return CommandLine.ExitCode.USAGE;
        }
        double[] ratios = new double[pairs];
        try (Workspace workspace = new Workspace(Files.createDirectories(Path.of("target")))) {
            for (int i = 0; i < pairs; i++) {
                ratios[i] = timePair(workspace);
            }
        }
        Estimate ratio = Estimate.mean(ratios);
        System.out.printf(
                Locale.ROOT,
                "%s on %s takes %.3f +/- %.3f times as long as in %s%n",
                presigned ? "Presigned dkls23, against " + scheme + "," : scheme,
                curve,
                ratio.value(),
                ratio.marginOrZero(),
                other);
        return 0;
    }

    /** Two JVMs never compile the same code alike, so the margin comes from several pairs and not from the turns. */
    private double timePair(Workspace workspace) throws IOException {
        String own = System.getProperty("java.class.path");
        Process[] sides = {
            start(workspace, own, policy, presigned),
            start(workspace, copyOfWorker(workspace) + File.pathSeparator + other, "", false)
        };
        try {
            for (Process side : sides) {
                order(side, create ? TURN_MILLIS : warmUpSeconds * 1000L);
            }
            for (Process side : sides) {
                answer(side);
            }
            int turns = create ? TURNS / 3 : TURNS;
            double[][] millis = new double[2][turns];
            double[] ratios = new double[turns];
            for (int turn = 0; turn < turns; turn++) {
                for (int side : new int[] {turn % 2, 1 - turn % 2}) {
                    order(sides[side], TURN_MILLIS);
                    millis[side][turn] = answer(sides[side]) / 1e6;
                }
                ratios[turn] = millis[0][turn] / millis[1][turn];
            }
            double ratio = Estimate.median(ratios).value();
            System.out.printf(
                    Locale.ROOT,
                    "this %.2f ms, other %.2f ms, ratio %.3f%n",
                    Estimate.median(millis[0]).value(),
                    Estimate.median(millis[1]).value(),
                    ratio);
            return ratio;
        } finally {
            for (Process side : sides) {
                side.destroy();
                side.onExit().join();
            }
        }
    }

    /** The other build gets this one class of ours. With the whole jar it would find our database migrations too. */
    private static Path copyOfWorker(Workspace workspace) throws IOException {
        String name = SigningWorker.class.getName().replace('.', '/') + ".class";
        Path folder = workspace.folder("worker");
        Files.createDirectories(folder.resolve(name).getParent());
        try (InputStream bytes = SigningWorker.class.getResourceAsStream("/" + name)) {
            Files.copy(bytes, folder.resolve(name));
        }
        return folder;
    }

    private Process start(Workspace workspace, String classPath, String policyFile, boolean presigns)
            throws IOException {
        return new ProcessBuilder(
                        Workspace.tool("java"),
                        "-Xmx512m",
                        "--enable-native-access=ALL-UNNAMED",
                        "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                        "-cp",
                        classPath,
                        SigningWorker.class.getName(),
                        workspace.folder("side").toString(),
                        presigns ? "dkls23" : scheme,
                        curve,
                        Integer.toString(threads),
                        policyFile,
                        Boolean.toString(presigns),
                        Integer.toString(restMillis),
                        Boolean.toString(create))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    private static void order(Process side, long millis) throws IOException {
        side.outputWriter().write(millis + "\n");
        side.outputWriter().flush();
    }

    private static double answer(Process side) throws IOException {
        String line = side.inputReader().readLine();
        if (line == null) {
            throw new IOException("A worker ended early. Its error is above.");
        }
        return Long.parseLong(line);
    }
}
