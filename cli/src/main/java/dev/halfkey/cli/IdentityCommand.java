package dev.halfkey.cli;

import dev.halfkey.client.SigningClient;
import picocli.CommandLine.Command;

@Command(
        description = {
            "Print this home's identity, for the owner of a key that is to be granted to it.",
            "It holds no secret. Send it by a way on which nobody can replace it, and never through the server."
        },
        footer = "  halfkey identity > ci.id")
final class IdentityCommand extends HomeCommand {
    @Override
    int run(Terminal terminal) {
        try (SigningClient client = open(terminal)) {
            terminal.result(client.identity());
        }
        return 0;
    }
}
