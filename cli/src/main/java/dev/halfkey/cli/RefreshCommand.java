package dev.halfkey.cli;

import dev.halfkey.SigningException;
import dev.halfkey.client.KeyUser;
import dev.halfkey.client.SigningClient;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Replace a key's shares, keeping its public key.",
            "A stolen share becomes useless, and so does every earlier backup of the key, on every side."
        },
        footer = {
            "  halfkey refresh release --keep-old",
            "  halfkey backup --out new.backup",
            "  halfkey retire release"
        })
final class RefreshCommand extends KeyCommand {
    @Option(names = "--keep-old", description = "Keep the old shares until 'halfkey retire', to back up first.")
    boolean keepOld;

    @Override
    void runOnKey(Terminal terminal) {
        try (SigningClient client = open(terminal)) {
            long generation = Progress.showing("Creating new shares", terminal, () -> refresh(client));
            terminal.note("Refreshed '" + name + "' to generation " + generation + ". "
                    + (keepOld
                            ? "The old shares still work. Back up this home and each server, then run 'halfkey retire "
                                    + name + "', which makes older backups useless."
                            : "Older backups of it are now useless. Back up this home and each server."));
            KeyFacts.oldHolders(client.key(name)).ifPresent(terminal::note);
            if (client.key(name).isShared()) {
                noteOtherUsers(client, terminal);
            }
        }
    }

    private void noteOtherUsers(SigningClient client, Terminal terminal) {
        String note = "Only this home's shares are new. A stolen server's shares stay useful until every user of the"
                + " key has refreshed too";
        try {
            List<KeyUser> users = client.users(name);
            if (users.size() > 1) {
                terminal.note(note + ": " + UserFacts.text(users) + ".");
            }
        } catch (SigningException e) {
            // The refresh is done, and the note holds without the names.
            terminal.note(note + ".");
        }
    }

    private long refresh(SigningClient client) {
        if (keepOld) {
            client.refreshKeepingOld(name);
        } else {
            client.refresh(name);
        }
        return client.key(name).generation();
    }
}
