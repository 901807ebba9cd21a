package dev.halfkey.cli;

import dev.halfkey.client.ServerInfo;
import dev.halfkey.client.SigningClient;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Change a server's address, without enrolling again.",
            "Nothing changes unless the server proves its pinned key there."
        },
        footer = "  halfkey address default signer.example.com:7443")
final class AddressCommand extends HomeCommand {
    @Parameters(index = "0", paramLabel = "SERVER", description = "The server's name, as 'halfkey servers' lists it.")
    String server = "";

    @Parameters(index = "1", paramLabel = "HOST:PORT", description = "Where the server listens.")
    String address = "";

    @Override
    int run(Terminal terminal) {
        try (SigningClient client = open(terminal)) {
            ServerInfo moved = client.changeAddress(server, address);
            terminal.note("Server '" + moved.name() + "' is at " + moved.address() + ".");
        }
        return 0;
    }
}
