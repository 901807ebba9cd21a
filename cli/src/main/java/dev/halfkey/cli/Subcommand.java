package dev.halfkey.cli;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** One subcommand. Picocli sets its fields, and then it runs once. */
@Command(sortOptions = false, abbreviateSynopsis = true, footerHeading = "%nExample:%n")
abstract class Subcommand {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            order = Integer.MAX_VALUE,
            description = "Show this help.")
    boolean help;

    /** Returns the exit status, or throws a {@link SigningException}. */
    abstract int run(Terminal terminal);

    static SigningException bad(String message) {
        return new SigningException(ErrorCode.BAD_INPUT, message);
    }
}
