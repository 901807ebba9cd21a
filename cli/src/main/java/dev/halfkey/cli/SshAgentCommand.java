package dev.halfkey.cli;

import dev.halfkey.cli.agent.ServedKeys;
import dev.halfkey.cli.agent.SocketFiles;
import dev.halfkey.cli.agent.SshAgent;
import dev.halfkey.client.ClientOptions;
import dev.halfkey.client.KeyFormat;
import dev.halfkey.client.Preflight;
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
        SocketFiles.checkFree(path, "--socket");
        try (Agent agent = new Agent(this, names, 1, terminal)) {
            agent.checkNamedKeys(key -> KeyFacts.text(key, KeyFormat.SSH));
            ServedKeys keys = agent.keysFor("ssh");
            SshAgent ssh = new SshAgent(keys);
            if (ssh.keys().isEmpty()) {
                terminal.note("There is no key for SSH yet. The agent will offer those that 'halfkey keygen' makes.");
            }
            agent.listen(path, ssh, keys);
            terminal.result("SSH_AUTH_SOCK=" + quoted(path.toString()) + "; export SSH_AUTH_SOCK;");
            agent.serve();
        }
        return 0;
    }

    @Override
    ClientOptions options(Terminal terminal) {
        return super.options(terminal).withPresignatures(0);
    }

    private static String quoted(String word) {
        return word.matches("[\\w/.-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
