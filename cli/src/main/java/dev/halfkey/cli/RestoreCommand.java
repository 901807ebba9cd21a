package dev.halfkey.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Merge a backup into the home, or make a home from it.",
            "It never replaces a newer generation of a key, or lifts distrust of a server."
        },
        footer = "  halfkey restore alice.backup")
final class RestoreCommand extends BackupFileCommand {
    @Parameters(paramLabel = "FILE", description = "What 'halfkey backup' wrote.")
    String file = "";

    @Override
    int run(Terminal terminal) {
        if (file.equals(Streams.STANDARD)) {
            throw bad("A backup cannot be read from standard input. Name its file.");
        }
        Streams.checkReadable(file);
        withBackup(terminal, () -> homePassphrase(terminal), (client, passphrase) -> {
            for (String key : client.restore(Streams.path(file), passphrase)) {
                terminal.note("Kept '" + key + "' as it was: this home has a newer generation than the backup.");
            }
            terminal.note("Restored " + file + " into " + home(terminal) + ".");
        });
        return 0;
    }

    /** A new home takes the backup's passphrase, which opening the backup proves, unless the two are given apart. */
    private char[] homePassphrase(Terminal terminal) {
        if (exists(terminal)) {
            return passphrase(terminal);
        }
        return backupPassphraseFile == null && terminal.variable(backupSource().variable()) == null
                ? source(backupSource().prompt()).read(terminal)
                : source("Choose a passphrase for " + home(terminal)).choose(terminal);
    }
}
