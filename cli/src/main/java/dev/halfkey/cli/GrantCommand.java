package dev.halfkey.cli;

import dev.halfkey.Scheme;
import dev.halfkey.SigningException;
import dev.halfkey.client.GrantPlan;
import dev.halfkey.client.KeyUser;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.common.Text;
import dev.halfkey.internal.grant.IdentityFile;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Let another client sign with a key, and print the key's fingerprint.",
            "The user gets shares of their own, and cannot grant or delete the key. Granting again confirms a grant"
                    + " that is suspended. A threshold key of which this machine holds a share needs --plan first."
        },
        footer = "  halfkey grant release ci.id")
final class GrantCommand extends KeyCommand {
    @Parameters(
            index = "1",
            paramLabel = "IDENTITY",
            description = "The user's output of 'halfkey identity', or - for stdin.")
    String identityFile = "";

    @Option(
            names = "--plan",
            paramLabel = "FILE",
            description = "Write a plan for the servers' operators to approve, and change nothing.")
    @Nullable
    String planFile;

    @Override
    void runOnKey(Terminal terminal) {
        String identity = Text.decode(Streams.readSmall(identityFile, terminal));
        try {
            IdentityFile.read(identity);
        } catch (SigningException e) {
            throw Streams.about(identityFile, e);
        }
        if (planFile == null) {
            grant(identity, terminal);
        } else {
            plan(identity, planFile, terminal);
        }
    }

    private void plan(String identity, String file, Terminal terminal) {
        Destination destination = Destination.of(file, List.of(identityFile), this, terminal);
        try (SigningClient client = open(terminal)) {
            GrantPlan plan = client.planGrant(name, identity);
            destination.write(plan.text().getBytes(StandardCharsets.US_ASCII), terminal);
            terminal.note("Nothing has changed yet. Have the operator of " + String.join(" and of ", plan.approvers())
                    + " run 'halfkey-server approve-plan " + file + "' and check with you that it shows the plan "
                    + plan.fingerprint() + ". Then run 'halfkey grant " + name + " " + identityFile + "'.");
        }
    }

    private void grant(String identity, Terminal terminal) {
        try (SigningClient client = open(terminal)) {
            KeyUser user = Progress.showing("Creating the user's shares", terminal, () -> client.grant(name, identity));
            SigningKey key = client.key(name);
            terminal.result(key.fingerprint());
            terminal.note(
                    user.isWaiting()
                            ? "Granted '" + name + "' to " + user.name()
                                    + ". Send them the fingerprint, for 'halfkey accept " + user.key()
                                    + " --fingerprint FINGERPRINT'."
                            : user.name() + " holds a share of '" + name + "' already, and the grant is confirmed.");
            if (key.spec().scheme() == Scheme.LINDELL) {
                terminal.note("Warning: one failed check locks a Lindell key for all its users, so " + user.name()
                        + " can lock this key, and can use up its unlocks.");
            }
        }
    }
}
