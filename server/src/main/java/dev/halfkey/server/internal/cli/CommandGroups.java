package dev.halfkey.server.internal.cli;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Help;

/** The order and headings of the commands in {@code --help}. */
final class CommandGroups {
    private record Group(String heading, String... names) {}

    private static final List<Group> GROUPS = List.of(
            new Group("Run the server", "run", "status", "audit"),
            new Group("Admit clients", "invite", "clients", "revoke"),
            new Group("Decide what is signed", "policy", "dry-run", "limit", "disable", "enable"),
            new Group("Look after keys", "keys", "unlock", "owner", "delay-delete", "approve-plan", "forget-chain"),
            new Group("Share keys with other servers", "pin", "peer", "peers", "bans", "unban"),
            new Group(
                    "Survive a loss or a theft",
                    "backup",
                    "restore",
                    "protect",
                    "rotate",
                    "replace-identity",
                    "escrow",
                    "recover"),
            new Group("Get help", "help"));

    private CommandGroups() {}

    static String byTask(Help help) {
        StringBuilder text = new StringBuilder();
        for (Group group : GROUPS) {
            Map<String, Help> commands = new LinkedHashMap<>();
            for (String name : group.names()) {
                CommandLine command =
                        Objects.requireNonNull(help.commandSpec().subcommands().get(name));
                commands.put(name, command.getHelp());
            }
            text.append(help.createHeading("%n" + group.heading() + ":%n")).append(help.commandList(commands));
        }
        return text.toString();
    }
}
