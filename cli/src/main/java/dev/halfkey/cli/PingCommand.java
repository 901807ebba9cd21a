package dev.halfkey.cli;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.ServerInfo;
import dev.halfkey.client.SigningClient;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Check that the servers answer and accept this client.",
            "The exit code is that of the first server that fails."
        },
        footer = "  halfkey ping")
final class PingCommand extends HomeCommand {
    @Parameters(paramLabel = "SERVER", arity = "0..1", description = "Check only this server.")
    @Nullable
    String server;

    @Override
    int run(Terminal terminal) {
        try (SigningClient client = open(terminal)) {
            int status = 0;
            for (String name : server == null ? allServers(client, terminal) : Set.of(server)) {
                try {
                    long millis = client.ping(name).toMillis();
                    terminal.result(name + ": ok in " + millis + " ms");
                } catch (SigningException e) {
                    terminal.note("halfkey: " + Advice.of(e));
                    status = status == 0 ? e.code().exitCode() : status;
                }
            }
            return status;
        }
    }

    /** It includes those whose records are damaged, so that they are reported. */
    private Set<String> allServers(SigningClient client, Terminal terminal) {
        Set<String> names = new TreeSet<>();
        for (ServerInfo intact : client.servers((name, error) -> names.add(name))) {
            names.add(intact.name());
        }
        if (names.isEmpty()) {
            throw new SigningException(
                    ErrorCode.NOT_FOUND, "There are no servers in " + home(terminal) + ". Run 'halfkey enroll TOKEN'.");
        }
        return names;
    }
}
