package dev.halfkey.cli;

import dev.halfkey.Scheme;
import dev.halfkey.SigningException;
import dev.halfkey.client.KeyUser;
import dev.halfkey.client.Preflight;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.common.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Let another client sign with a key, and print the key's fingerprint.",
            "The user gets shares of their own, and cannot grant or delete the key. Granting again confirms a grant"
                    + " that is suspended."
        },
        footer = "  halfkey grant release ci.id")
final class GrantCommand extends KeyCommand {
    @Parameters(
            index = "1",
            paramLabel = "IDENTITY",
            description = "The user's output of 'halfkey identity', or - for stdin.")
    String identityFile = "";

    @Override
    void runOnKey(Terminal terminal) {
        String identity = Text.decode(Streams.readSmall(identityFile, terminal));
        try {
            Preflight.checkIdentity(identity);
        } catch (SigningException e) {
            throw Streams.about(identityFile, e);
        }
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
