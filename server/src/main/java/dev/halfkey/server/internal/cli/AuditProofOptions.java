package dev.halfkey.server.internal.cli;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.common.FileErrors;
import dev.halfkey.common.Text;
import dev.halfkey.server.AuditSummary;
import dev.halfkey.server.ServerAdmin;
import dev.halfkey.server.internal.admin.AuditProof;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options of the audit command that work on the log's proof in place of printing entries. */
final class AuditProofOptions {
    private static final int MAX_CHECKPOINT_MIB = 16;

    private static final List<Set<String>> COMBINATIONS = List.of(
            Set.of("--verify"),
            Set.of("--verify", "--against"),
            Set.of("--verify", "--against", "--file", "--pin"),
            Set.of("--checkpoint"),
            Set.of("--export"),
            Set.of("--prune-before"),
            Set.of("--accept-changes"));

    @Spec(Spec.Target.MIXEE)
    @Nullable
    CommandSpec command;

    @Option(names = "--verify", description = "Checks the log and the tables for edits, and exits 7 if it finds any.")
    boolean verify;

    @Option(names = "--against", paramLabel = "FILE", description = "With --verify: earlier checkpoints, a line each.")
    @Nullable
    Path against;

    @Option(
            names = "--file",
            paramLabel = "FILE",
            description = "With --verify, --against and --pin: checks this export, and needs no server.")
    @Nullable
    Path file;

    @Option(names = "--pin", paramLabel = "PIN", description = "With --file: the server's public key.")
    @Nullable
    String pin;

    @Option(names = "--checkpoint", description = "Verifies, and prints a signed statement of what the log holds.")
    boolean checkpoint;

    @Option(
            names = "--export",
            paramLabel = "FILE",
            description = "Prints a checkpoint, and writes the entries that it covers to a new file.")
    @Nullable
    Path export;

    @Option(
            names = "--prune-before",
            paramLabel = "TIME",
            description = "Deletes the entries before this time, which is at least an hour ago.")
    @Nullable
    Instant pruneBefore;

    @Option(
            names = "--accept-changes",
            description = "Makes an edited store verify again. Edited clients are revoked, and edited keys frozen.")
    boolean acceptChanges;

    /** Does what the options ask, and tells whether any was given. */
    boolean run(Main main) {
        Set<String> given = Objects.requireNonNull(command).commandLine().getParseResult().matchedOptions().stream()
                .filter(option -> !option.inherited())
                .map(OptionSpec::longestName)
                .collect(Collectors.toSet());
        if (COMBINATIONS.stream().flatMap(Set::stream).noneMatch(given::contains)) {
            return false;
        }
        if (!COMBINATIONS.contains(given)) {
            throw Values.bad("Give one of --verify, --checkpoint, --export, --prune-before and --accept-changes, alone."
                    + " Only --verify takes more: --against, or --against with --file and --pin.");
        }
        if (file != null && against != null && pin != null) {
            report(main, ServerAdmin.verifyAuditExport(file, read(against), pin));
            return true;
        }
        try {
            main.withAdmin(admin -> run(main, admin));
        } catch (SigningException e) {
            throw e.getCause() instanceof AuditProof.ChangedRows
                    ? new SigningException(e.code(), e.getMessage() + " --accept-changes does that.", e)
                    : e;
        }
        return true;
    }

    private void run(Main main, ServerAdmin admin) {
        if (verify) {
            report(main, against == null ? admin.verifyAudit() : admin.verifyAudit(read(against)));
        } else if (checkpoint) {
            main.out.println(admin.checkpointAudit());
        } else if (export != null) {
            main.out.println(admin.exportAudit(export));
        } else if (pruneBefore != null) {
            main.say("Entries pruned: " + admin.pruneAudit(pruneBefore) + ".");
        } else {
            List<String> problems = admin.acceptChanges();
            problems.forEach(main::say);
            main.say(
                    problems.isEmpty()
                            ? "The store verifies, so nothing was changed."
                            : "Accepted. Check the clients, keys and peers before you enable or unlock a key.");
        }
    }

    private static void report(Main main, AuditSummary summary) {
        main.out.println("Entries verified: " + summary.entries() + ". The last is " + summary.lastId() + ".");
        if (summary.foundEntries() > 0) {
            main.out.println("Entries taken as found, at an upgrade or by --accept-changes: " + summary.foundEntries()
                    + ". Nothing shows what happened to them before that.");
        }
    }

    private static String read(Path checkpoints) {
        int most = MAX_CHECKPOINT_MIB << 20;
        try (InputStream in = Files.newInputStream(checkpoints)) {
            byte[] content = in.readNBytes(most + 1);
            if (content.length > most) {
                throw Values.bad(checkpoints + " is over the limit of " + MAX_CHECKPOINT_MIB
                        + " MiB for checkpoints. Check its name, or keep fewer in it.");
            }
            return Text.decode(content);
        } catch (IOException e) {
            throw FileErrors.of(ErrorCode.BAD_INPUT, "read", checkpoints, e);
        }
    }
}
