package dev.halfkey.server.internal.cli;

import dev.halfkey.common.Json;
import dev.halfkey.server.ClientStatus;
import dev.halfkey.server.internal.admin.Control;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands about clients. */
final class ClientCommands {
    private ClientCommands() {}

    @Command(
            name = "invite",
            description = {
                "Prints a one-time token for 'halfkey enroll'.",
                "If the client exists, using the token replaces its TLS key, lifts a revocation and keeps its keys."
            },
            footer = "  halfkey-server invite alice --address signer.example.com:7443")
    static final class Invite extends Subcommand {
        @Parameters(paramLabel = "CLIENT", description = "The name that the server will know the client by.")
        String client = "";

        @Option(
                names = "--address",
                paramLabel = "HOST:PORT",
                description =
                        "Where the client reaches the server. Default: HALFKEY_ADDRESS, or where it last listened.")
        @Nullable
        String address;

        @Option(names = "--expires", paramLabel = "TIME", description = "How long the token works. Default: 24h.")
        Duration life = Control.TOKEN_LIFE;

        @Override
        void run(Main main) {
            main.withAdminOfNewOrExisting(admin -> {
                String where = address != null
                        ? address
                        : main.variable("HALFKEY_ADDRESS").orElseGet(admin::lastAddress);
                main.out.println(admin.invite(client, where, life));
                if (admin.clients().stream().anyMatch(known -> known.name().equals(client))) {
                    main.say(client + " is enrolled already. Whoever uses this token takes its place.");
                }
            });
        }
    }

    @Command(name = "clients", description = "Lists the enrolled clients.", footer = "  halfkey-server clients --json")
    static final class Clients extends ListCommand<ClientStatus> {
        Clients() {
            super("CLIENT", "STATE", "ENROLLED", "PIN", "LAST SEEN");
        }

        @Override
        void run(Main main) {
            main.withAdmin(admin -> print(main, admin.clients()));
        }

        @Override
        Object[] cells(ClientStatus client) {
            return new Object[] {
                client.name(),
                client.isRevoked() ? "revoked" : "active",
                client.enrolled(),
                client.pin(),
                client.lastSeen().map(Object.class::cast).orElse("-")
            };
        }

        @Override
        Json json(ClientStatus client) {
            return new Json()
                    .put("client", client.name())
                    .put("revoked", client.isRevoked())
                    .put("enrolled", client.enrolled())
                    .put("pin", client.pin())
                    .put("lastSeen", client.lastSeen().orElse(null));
        }
    }

    @Command(
            name = "revoke",
            description = {
                "Refuses a client from its next request on, and cancels its tokens.",
                "Its keys stay. To let it back in, invite it again."
            },
            footer = "  halfkey-server revoke alice")
    static final class Revoke extends Subcommand {
        @Parameters(paramLabel = "CLIENT", description = "The client's name.")
        String client = "";

        @Override
        void run(Main main) {
            main.withAdmin(admin -> admin.revoke(client));
            main.say("Revoked " + client + ".");
        }
    }
}
