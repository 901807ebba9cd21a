package dev.halfkey.cli;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.SigningClient;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Erase a key, here and on its servers, for good.",
            "Nothing is erased until every server has agreed. Repeat a delete that was cut short."
        },
        footer = "  halfkey delete old-release --yes")
final class DeleteCommand extends KeyCommand {
    @Option(names = "--yes", description = "Confirm that the key will never sign again. Required.")
    boolean yes;

    @Option(
            names = "--skip-server",
            paramLabel = "SERVER",
            description = "Leave out a server that is gone for good, which keeps its share. Repeatable.")
    List<String> skipped = new ArrayList<>();

    @Override
    void runOnKey(Terminal terminal) {
        if (!yes) {
            throw bad(
                    "Deleting '" + name + "' erases every share, and whatever it guards is lost. Add --yes to do it.");
        }
        try (SigningClient client = open(terminal)) {
            delete(client);
            terminal.note("Deleted '" + name + "'. Backups still hold its shares.");
            skipped.forEach(server -> terminal.note("Server '" + server + "' was skipped, and keeps its share."));
        }
    }

    private void delete(SigningClient client) {
        try {
            client.delete(name, skipped);
        } catch (SigningException e) {
            if (e.code() != ErrorCode.UNAVAILABLE && e.code() != ErrorCode.DISTRUSTED) {
                throw e;
            }
            throw new SigningException(
                    e.code(), e.getMessage() + " If that server is gone for good, add --skip-server and its name.", e);
        }
    }
}
