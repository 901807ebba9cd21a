package dev.halfkey.server.internal.cli;

import dev.halfkey.server.ServerAdmin;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands about who owns a key and when it can be deleted. */
final class OwnerCommands {
    private OwnerCommands() {}

    @Command(
            name = "owner",
            description = {
                "Makes one of a key's users its owner.",
                "The former owner stays a user, and grants that were not accepted end. Limits and locks stay."
            },
            footer = "  halfkey-server owner alice/release bob")
    static final class Owner extends Subcommand {
        @Parameters(index = "0", paramLabel = "CLIENT/KEY", description = "The key, as 'halfkey-server keys' shows it.")
        String name = "";

        @Parameters(index = "1", paramLabel = "USER", description = "A client that has accepted a grant of the key.")
        String user = "";

        @Override
        void run(Main main) {
            Values.KeyName key = Values.KeyName.parse(name);
            main.withAdmin(admin -> {
                String keyName = admin.key(key.client(), key.key()).name();
                admin.setOwner(key.client(), key.key(), user);
                main.say(user + " owns the key, whose name is " + user + "/" + keyName + ".");
            });
        }
    }

    @Command(
            name = "delay-delete",
            description = {
                "Puts a waiting period on a key's deletion.",
                "The owner's first delete starts the wait, and a second one after it erases the key. Running this"
                        + " again cancels a deletion that was asked for."
            },
            footer = "  halfkey-server delay-delete alice/release --for 7d")
    static final class DelayDelete extends KeyCommands.Change {
        @Option(names = "--for", paramLabel = "DURATION", description = "The wait, such as 48h or 7d. At most 365d.")
        @Nullable
        Duration delay;

        @Option(names = "--none", description = "Removes the waiting period.")
        boolean none;

        @Override
        String change(ServerAdmin admin, String client, String key) {
            if (none == (delay != null)) {
                throw Values.bad("Give either --for DURATION or --none.");
            }
            Duration wait = delay == null ? Duration.ZERO : delay;
            admin.delayDeletion(client, key, wait);
            return name + (wait.isZero() ? " has no" : " has a") + " waiting period on deletion.";
        }
    }
}
