package dev.halfkey.cli;

import dev.halfkey.KeySpec;
import dev.halfkey.Scheme;
import dev.halfkey.SigningException;
import dev.halfkey.client.KeyFormat;
import dev.halfkey.client.ResharePlan;
import dev.halfkey.client.ReshareSpec;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.common.Table;
import dev.halfkey.common.Text;
import dev.halfkey.internal.Plans;
import java.nio.charset.StandardCharsets;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Move a key to other parties or another threshold, keeping its public key.",
            "Write a plan, have each server that deals approve it, and apply it. A party that is left out and does not"
                    + " answer counts as lost. A two-party key can become 2-of-3."
        },
        footer = {
            "  halfkey reshare release --parties local,a,c --signers 2 --plan move.plan",
            "  halfkey reshare release --apply move.plan"
        })
final class ReshareCommand extends KeyCommand {
    @Option(
            names = "--parties",
            paramLabel = "NAME",
            split = ",",
            description = "Who is to hold a share: enrolled servers, and 'local' for this machine.")
    List<String> parties = new ArrayList<>();

    @Option(names = "--signers", paramLabel = "N", description = "How many of them sign.")
    @Nullable
    Integer signers;

    @Option(
            names = "--scheme",
            paramLabel = "SCHEME",
            completionCandidates = Choices.Schemes.class,
            description = "Change the scheme (default: the key's own, or dkls23 for a two-party key).")
    @Nullable
    Scheme scheme;

    @Option(names = "--lost-client", description = "Get the key from its servers, in a new home with the old name.")
    boolean lostClient;

    @Option(names = "--plan", paramLabel = "FILE", description = "Write the plan here, and change nothing.")
    @Nullable
    String planFile;

    @Option(names = "--apply", paramLabel = "FILE", description = "Carry out an approved plan. Repeat it if it fails.")
    @Nullable
    String applyFile;

    @Override
    void runOnKey(Terminal terminal) {
        if (planFile != null && applyFile == null) {
            plan(planFile, terminal);
        } else if (applyFile != null && planFile == null) {
            apply(applyFile, terminal);
        } else {
            throw bad("Give either --plan FILE to write a plan, or --apply FILE to carry one out.");
        }
    }

    private void plan(String file, Terminal terminal) {
        ReshareSpec spec = spec();
        Destination destination = Destination.of(file, List.of(), this, terminal);
        try (SigningClient client = open(terminal)) {
            ResharePlan plan = client.planReshare(name, spec);
            destination.write(plan.text().getBytes(StandardCharsets.US_ASCII), terminal);
            describe(plan).print(terminal::note);
            warnOfServers(plan.spec(), plan.sharesToRecover(), terminal);
            if (lostClient) {
                terminal.note("The public key above comes from the servers. Apply the plan only if it is yours.");
            } else if (client.key(name).isShared()) {
                terminal.note("Resharing ends the key's grants. Grant it to each user again afterwards.");
            }
            terminal.note("Nothing has changed yet. Have the operator of " + String.join(" and of ", plan.approvers())
                    + " run 'halfkey-server approve-plan " + file + "' and check the fingerprint with you. Then run"
                    + " 'halfkey reshare " + name + " --apply " + file + "'.");
        }
    }

    private ReshareSpec spec() {
        if (parties.isEmpty()) {
            throw bad("Say with --parties who is to hold the key, such as local,a,b.");
        }
        if (signers == null && parties.size() > 2) {
            throw bad("Say with --signers how many of the " + parties.size() + " parties take part in a signature.");
        }
        ReshareSpec spec = ReshareSpec.of(parties.stream().map(String::strip).toList(), signers == null ? 2 : signers);
        spec = scheme == null ? spec : spec.withScheme(scheme);
        return lostClient ? spec.forLostClient() : spec;
    }

    private static Table describe(ResharePlan plan) {
        KeySpec spec = plan.spec();
        return new Table()
                .row("Public key", plan.publicKeyHex())
                .row("Scheme", spec.scheme())
                .row("New parties", String.join(", ", spec.parties()))
                .row("To sign", spec.signers() + " of " + spec.parties().size() + " parties")
                .row("Lost", plan.lost().isEmpty() ? "none" : String.join(", ", plan.lost()))
                .row("Expires", plan.expires().truncatedTo(ChronoUnit.SECONDS))
                .row("Fingerprint", plan.fingerprint());
    }

    private void apply(String file, Terminal terminal) {
        if (!parties.isEmpty() || signers != null || scheme != null) {
            throw bad("The plan fixes the parties, signers and scheme. Leave them out, or write a new plan.");
        }
        String plan = Text.decode(Streams.readSmall(file, terminal));
        try {
            Plans.read(name, plan);
        } catch (SigningException e) {
            throw Streams.about(file, e);
        }
        try (SigningClient client = open(terminal)) {
            List<String> disabled = Progress.showing("Creating new shares", terminal, () -> client.reshare(name, plan));
            SigningKey key = client.key(name);
            KeySpec spec = key.spec();
            terminal.note("Reshared " + key + " to " + spec.signers() + " of " + String.join(", ", spec.parties())
                    + ", under the public key "
                    + KeyFacts.text(key, KeyFormat.HEX).strip()
                    + ". Back up this home and each server, and destroy the older backups.");
            warnOfServers(spec, key.sharesToRecover(), terminal);
            KeyFacts.oldHolders(key).ifPresent(terminal::note);
            if (!disabled.isEmpty()) {
                terminal.note("The key has a policy or a limit, which new servers do not inherit. So "
                        + String.join(", ", disabled) + " will not sign until the operator there runs"
                        + " 'halfkey-server enable'.");
            }
        }
    }

    private static void warnOfServers(KeySpec spec, int sharesToRecover, Terminal terminal) {
        if (spec.parties().contains(KeySpec.LOCAL) && spec.parties().size() > sharesToRecover) {
            terminal.note("Warning: with these parties, " + sharesToRecover
                    + " servers acting together can sign without this client.");
        }
    }
}
