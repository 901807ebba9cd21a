package dev.halfkey.cli;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Accept a key that its owner has granted to this home.",
            "It checks the key, stores the share and refreshes it. Repeat an accept that was cut short."
        },
        footer = "  halfkey accept alice/release --fingerprint \"$(cat release.fingerprint)\"")
final class AcceptCommand extends HomeCommand {
    @Parameters(index = "0", paramLabel = "OWNER/KEY", description = "The key's owner and name.")
    String key = "";

    @Option(
            names = "--fingerprint",
            paramLabel = "TEXT",
            required = true,
            description = "What 'halfkey grant' printed. Get it from the owner, and not from the server.")
    String fingerprint = "";

    @Option(names = "--name", paramLabel = "NAME", description = "What to call the key here (default: KEY).")
    @Nullable
    String name;

    @Override
    int run(Terminal terminal) {
        try (SigningClient client = open(terminal)) {
            SigningKey accepted = Progress.showing("Refreshing the shares", terminal, () -> accept(client));
            terminal.note(
                    "Accepted " + key + ". Sign with 'halfkey sign " + accepted.name() + "', and back up this home.");
        }
        return 0;
    }

    private SigningKey accept(SigningClient client) {
        try {
            return name == null ? client.accept(key, fingerprint) : client.accept(key, fingerprint, name);
        } catch (SigningException e) {
            if (e.code() != ErrorCode.ALREADY_EXISTS) {
                throw e;
            }
            throw new SigningException(e.code(), e.getMessage() + " Give that name with --name.", e);
        }
    }
}
