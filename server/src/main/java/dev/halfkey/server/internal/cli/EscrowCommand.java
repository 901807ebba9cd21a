package dev.halfkey.server.internal.cli;

import dev.halfkey.server.ServerAdmin;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "escrow",
        description = {
            "Lets a key's owner rebuild it without this server.",
            "The owner then gets this server's share of each generation, encrypted to their recovery key. With"
                    + " that key, the owner is beyond this server's limits, audit and revocation."
        },
        footer = "  halfkey-server escrow alice/release --to 5f0c6d2e9b7a41388c1de04f6a92b357")
final class EscrowCommand extends KeyCommands.Change {
    @Option(names = "--to", paramLabel = "ID", description = "The recovery key's id. Get it from the owner.")
    @Nullable
    String recoveryKey;

    @Option(names = "--none", description = "Stops this for later generations.")
    boolean none;

    @Override
    String change(ServerAdmin admin, String client, String key) {
        if (none == (recoveryKey != null)) {
            throw Values.bad("Give either --to ID or --none.");
        }
        if (recoveryKey == null) {
            admin.endEscrow(client, key);
            return "No later share of " + name + " goes to a recovery key. A share that the client already has, with"
                    + " its own, stays the key for ever.";
        }
        admin.escrow(client, key, recoveryKey);
        return client + " gets this server's share of " + name + " at its next refresh or 'halfkey recovery-key'.";
    }
}
