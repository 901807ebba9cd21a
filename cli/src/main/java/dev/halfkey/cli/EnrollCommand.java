package dev.halfkey.cli;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.ClientOptions;
import dev.halfkey.client.Preflight;
import dev.halfkey.client.ServerInfo;
import dev.halfkey.client.SigningClient;
import dev.halfkey.common.Text;
import java.io.File;
import java.nio.file.Files;
import java.util.List;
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

    @Option(
            names = "--replace",
            paramLabel = "SERVER",
            description = "Accept the token's identity as this server's, and refuse its old one for good. Take such a"
                    + " token only from the server's operator.")
    @Nullable
    String replaced;

    @Override
    int run(Terminal terminal) {
        String token = argument.equals(Streams.STANDARD) || new File(argument).exists()
                ? Text.decode(Streams.readSmall(argument, terminal))
                : literal();
        Preflight.checkToken(token);
        if (replaced != null) {
            return replace(replaced, token, terminal);
        }
        ClientOptions options = options(terminal);
        char[] passphrase = exists(terminal)
                ? passphrase(terminal)
                : source("Choose a passphrase for " + home(terminal)).choose(terminal);
        try (SigningClient client = openAndWipe(terminal, passphrase, options)) {
            ServerInfo server = name == null ? client.enroll(token) : client.enroll(token, name);
            terminal.note("Enrolled as '" + server.clientName() + "' with server '" + server.name() + "' at "
                    + server.address() + ".");
        }
        if (Files.exists(home(terminal).resolve("master.key"))) {
            terminal.note("Warning: the home " + home(terminal) + " is also a server's folder, so it could hold both"
                    + " shares of a key. Choose another --home before you create one.");
        }
        return 0;
    }

    private int replace(String server, String token, Terminal terminal) {
        if (name != null) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT, "A server keeps its name when its identity is replaced. Leave out --name.");
        }
        try (SigningClient client = open(terminal)) {
            ServerInfo now = client.replaceServerIdentity(server, token);
            terminal.note("Server '" + server + "' at " + now.address() + " now has the pin " + now.pin()
                    + ", and its old identity is refused.");
            List<String> keys = KeyFacts.namesOn(client, server);
            if (!keys.isEmpty()) {
                terminal.note("Stolen shares still fit until you run 'halfkey refresh' on each of: "
                        + String.join(", ", keys) + ". Then take a new backup.");
            }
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
