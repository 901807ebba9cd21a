package dev.halfkey.cli;

import dev.halfkey.client.SigningClient;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = "Take a key away from a user, by erasing the server's half of their shares.",
        footer = "  halfkey ungrant release ci")
final class UngrantCommand extends KeyCommand {
    @Parameters(index = "1", paramLabel = "USER", description = "The user's name, as 'halfkey show' lists it.")
    String user = "";

    @Override
    void runOnKey(Terminal terminal) {
        try (SigningClient client = open(terminal)) {
            client.ungrant(name, user);
            terminal.note(
                    user + " can no longer sign with '" + name + "'. Their home and a server backup from their time"
                            + " together give the key, so replace the server's backups.");
        }
    }
}
