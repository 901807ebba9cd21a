package dev.halfkey.cli;

import dev.halfkey.client.ClientOptions;
import dev.halfkey.client.Preflight;
import dev.halfkey.client.ServerInfo;
import dev.halfkey.client.SigningClient;
import dev.halfkey.common.Text;
import java.io.File;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {"Join a server with a one-time token.", "The first enrolment creates the home."},
        footer = "  halfkey-server invite alice | halfkey enroll -")
final class EnrollCommand extends HomeCommand {
    @Parameters(
            paramLabel = "TOKEN",
            description = "The token, a file that holds it, or - for standard input. Other users of this machine can"
                    + " see an argument.")
    String argument = "";

    @Option(names = "--name", paramLabel = "SERVER", description = "What to call the server here (default: default).")
    @Nullable
    String name;

    @Override
    int run(Terminal terminal) {
        String token = argument.equals(Streams.STANDARD) || new File(argument).exists()
                ? Text.decode(Streams.readSmall(argument, terminal))
                : literal();
        Preflight.checkToken(token);
        ClientOptions options = options(terminal);
        char[] passphrase = exists(terminal)
                ? passphrase(terminal)
                : source("Choose a passphrase for " + home(terminal)).choose(terminal);
        try (SigningClient client = openAndWipe(terminal, passphrase, options)) {
            ServerInfo server = name == null ? client.enroll(token) : client.enroll(token, name);
            terminal.note("Enrolled as '" + server.clientName() + "' with server '" + server.name() + "' at "
                    + server.address() + ".");
        }
        return 0;
    }

    /** A token has neither dots nor slashes, so this is a file name with a slip in it. */
    private String literal() {
        if (!argument.contains("hk1_") && (argument.contains(".") || argument.contains("/"))) {
            Streams.checkReadable(argument);
        }
        return argument;
    }
}
