package dev.halfkey.benchmarks.timing;

import dev.halfkey.Curve;
import dev.halfkey.SigningException;
import dev.halfkey.internal.math.Group;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Compares the running times of scalar and point operations on fixed and on random secrets. Exits with 1 if an
 * operation leaks or a leaky control goes unnoticed, and with 2 on bad arguments.
 *
 * <pre>
 * java -cp benchmarks/target/halfkey-bench.jar dev.halfkey.benchmarks.timing.TimingCheck [SECONDS [CURVE...]]
 * </pre>
 */
public final class TimingCheck {
    /** Chance alone practically never takes |t| this high, even over hundreds of tests. */
    private static final double THRESHOLD = 6;

    private static final double MOST_SECONDS = 600;

    private TimingCheck() {}

    /** Takes the seconds to spend on each operation, 1 by default, and the curves, all by default. */
    public static void main(String[] args) {
        double seconds = args.length == 0 ? 1 : args[0].matches("\\d*\\.?\\d+") ? Double.parseDouble(args[0]) : 0;
        if (seconds <= 0 || seconds > MOST_SECONDS) {
            refuse("'" + args[0] + "' is not a time; give the seconds for each operation, above 0 and at most 600");
        }
        List<Curve> curves = Curve.values();
        try {
            if (args.length > 1) {
                curves = Arrays.stream(args).skip(1).map(Curve::forName).toList();
            }
        } catch (SigningException e) {
            refuse(String.valueOf(e.getMessage()));
        }
        System.out.printf("%-10s %-26s %12s %8s%n", "curve", "operation", "measurements", "|t|");
        int failures = 0;
        for (Curve curve : curves) {
            failures += check(Group.of(curve), (long) (seconds * 1e9));
        }
        System.out.println(failures == 0 ? "No leak found, and every control was caught." : failures + " failed.");
        System.exit(failures == 0 ? 0 : 1);
    }

    private static int check(Group group, long nanos) {
        SecureRandom random = new SecureRandom();
        Experiment experiment = new Experiment(group, random);
        int failures = 0;
        for (Subject subject : Subject.all(group, random)) {
            Experiment.Result result = experiment.run(subject, nanos);
            boolean differs = result.t() > THRESHOLD;
            String outcome = subject.leaky() ? (differs ? "caught" : "MISSED") : (differs ? "LEAKS" : "ok");
            failures += differs == subject.leaky() ? 0 : 1;
            System.out.printf(
                    Locale.ROOT,
                    "%-10s %-26s %12d %8.1f  %s%n",
                    group,
                    subject.name(),
                    result.measurements(),
                    result.t(),
                    outcome);
        }
        return failures;
    }

    private static void refuse(String message) {
        System.err.println(message);
        System.exit(2);
    }
}
