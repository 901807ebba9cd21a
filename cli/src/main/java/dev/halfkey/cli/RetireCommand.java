package dev.halfkey.cli;

import dev.halfkey.client.SigningClient;
import picocli.CommandLine.Command;

@Command(
        description = {
            "Erase the shares that 'refresh --keep-old' kept.",
            "Backups from before that refresh become useless."
        },
        footer = "  halfkey retire release")
final class RetireCommand extends KeyCommand {
    @Override
    void runOnKey(Terminal terminal) {
        try (SigningClient client = open(terminal)) {
            boolean hadOld = client.key(name).hasOldShares();
            client.retire(name);
            terminal.note(
                    hadOld
                            ? "Erased the old shares of '" + name
                                    + "'. Backups from before the refresh are now useless."
                            : "The key '" + name + "' has no old shares.");
        }
    }
}
