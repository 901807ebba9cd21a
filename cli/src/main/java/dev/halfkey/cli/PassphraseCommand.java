package dev.halfkey.cli;

import dev.halfkey.client.SigningClient;
import dev.halfkey.common.Passphrase;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Change the home's passphrase.", footer = "  halfkey passphrase --new-passphrase-file new.txt")
final class PassphraseCommand extends HomeCommand {
    @Option(
            names = "--new-passphrase-file",
            paramLabel = "FILE",
            description = "Read the new passphrase from this file, not HALFKEY_NEW_PASSPHRASE or a prompt.")
    @Nullable
    String newFile;

    @Override
    int run(Terminal terminal) {
        if (newFile != null) {
            Streams.checkReadable(newFile);
        }
        try (SigningClient client = open(terminal)) {
            char[] replacement = new Passphrase(
                            "New passphrase", "--new-passphrase-file", newFile, "HALFKEY_NEW_PASSPHRASE")
                    .choose(terminal);
            try {
                client.changePassphrase(replacement);
            } finally {
                Arrays.fill(replacement, '\0');
            }
        }
        terminal.note("Changed the passphrase. Backups and copies of the home keep the old one.");
        return 0;
    }
}
