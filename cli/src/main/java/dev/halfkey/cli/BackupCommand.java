package dev.halfkey.cli;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Write the whole home to one encrypted file.",
            "That file and its passphrase are all that a new machine needs. Each server needs its own backup."
        },
        footer = "  halfkey backup --out alice.backup")
final class BackupCommand extends BackupFileCommand {
    @Option(names = "--out", paramLabel = "FILE", required = true, description = "A file that does not exist yet.")
    String out = "";

    @Override
    int run(Terminal terminal) {
        Path file = Streams.path(out);
        if (out.equals(Streams.STANDARD) || Files.exists(file)) {
            throw new SigningException(
                    ErrorCode.ALREADY_EXISTS,
                    "A backup goes to a new file, and " + out + " exists. Choose another name.");
        }
        Destination.of(out, List.of(), this, terminal);
        withBackup(terminal, () -> passphrase(terminal), (client, passphrase) -> {
            client.backup(file, passphrase);
            terminal.note("Wrote " + out + ". Keep it apart from the servers' backups: together they hold the keys.");
        });
        return 0;
    }
}
