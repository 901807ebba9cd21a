package dev.halfkey.cli;

import dev.halfkey.client.SigningClient;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Trust a server again after it failed a check.",
            "Find the cause first: each new chance lets a cheating server guess again at this client's secrets."
        },
        footer = "  halfkey trust default")
final class TrustCommand extends HomeCommand {
    @Parameters(paramLabel = "SERVER", description = "The server's name, as 'halfkey servers' lists it.")
    String server = "";

    @Override
    int run(Terminal terminal) {
        try (SigningClient client = open(terminal)) {
            boolean distrusted =
                    client.servers().stream().anyMatch(known -> known.name().equals(server) && known.isDistrusted());
            client.trust(server);
            terminal.note(
                    distrusted
                            ? "Server '" + server + "' is trusted again. Now run 'halfkey refresh' on each of its keys."
                            : "Server '" + server + "' was trusted already.");
        }
        return 0;
    }
}
