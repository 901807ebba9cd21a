package dev.halfkey.cli;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.KeyFormat;
import dev.halfkey.client.Preflight;
import dev.halfkey.client.SigningClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Serve keys to ssh and git, until interrupted.",
            "Once ready, it prints the line that sets SSH_AUTH_SOCK."
        },
        footer = {
            "  halfkey ssh-agent --socket ~/.ssh/halfkey.sock login",
            "  SSH_AUTH_SOCK=~/.ssh/halfkey.sock ssh-add -L"
        })
final class SshAgentCommand extends HomeCommand {
    @Parameters(paramLabel = "KEY", description = "The keys to offer (default: all that are not on secp256k1).")
    List<String> names = new ArrayList<>();

    @Option(names = "--socket", paramLabel = "PATH", required = true, description = "Where to listen.")
    String socket = "";

    @Override
    int run(Terminal terminal) {
        names.forEach(Preflight::checkKeyName);
        Path path = Streams.path(socket).toAbsolutePath();
        AgentSocket.checkFree(path);
        try (SigningClient client = open(terminal)) {
            checkNamedKeys(client);
            SshAgent agent = new SshAgent(client, names, terminal);
            if (agent.keys().isEmpty()) {
                terminal.note("There is no key for SSH yet. The agent will offer those that 'halfkey keygen' makes.");
            }
            try (AgentSocket listener = AgentSocket.bind(path)) {
                if (terminal.ownsProcess()) {
                    Runtime.getRuntime().addShutdownHook(new Thread(listener::close));
                }
                terminal.result("SSH_AUTH_SOCK=" + quoted(path.toString()) + "; export SSH_AUTH_SOCK;");
                listener.serve(agent::answer);
            } catch (IOException e) {
                throw Streams.failure("listen on", socket, e);
            }
        }
        return 0;
    }

    /** Refuses a named key that is missing or that SSH cannot use. Damage is refused only if it leaves no key. */
    private void checkNamedKeys(SigningClient client) {
        int damaged = 0;
        for (String name : names) {
            try {
                KeyFacts.text(client.key(name), KeyFormat.SSH);
            } catch (SigningException e) {
                if (e.code() != ErrorCode.DAMAGED_STORE || ++damaged == names.size()) {
                    throw e;
                }
            }
        }
    }

    private static String quoted(String word) {
        return word.matches("[\\w/.-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
