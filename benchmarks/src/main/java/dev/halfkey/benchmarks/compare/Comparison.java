package dev.halfkey.benchmarks.compare;

import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** A command of {@code bin/bench} that times two things in turns. */
abstract class Comparison implements Callable<Integer> {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    /** Returns the command's parser, and keeps the libraries' logs out of its output. */
    final CommandLine parser() {
        System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "error");
        return new CommandLine(this).setCaseInsensitiveEnumValuesAllowed(true);
    }
}
