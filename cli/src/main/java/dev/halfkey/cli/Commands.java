package dev.halfkey.cli;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Help;

/** The subcommands. A switch loads only the class that is asked for. */
final class Commands {
    /** The commands for one task, as help lists them. */
    private record Group(String heading, String... names) {}

    private static final List<Group> GROUPS = List.of(
            new Group("Make keys", "enroll", "keygen", "import", "list", "show", "pubkey", "csr", "cert", "delete"),
            new Group("Sign", "sign", "verify", "vrf"),
            new Group("Sign from other programs", "agent", "ssh-agent", "gpg", "cometbft"),
            new Group("Work with others", "identity", "grant", "accept", "ungrant", "approvals", "approve", "deny"),
            new Group(
                    "Survive a loss or a theft",
                    "backup",
                    "restore",
                    "recovery-key",
                    "recover",
                    "refresh",
                    "retire",
                    "reshare",
                    "passphrase"),
            new Group("Look after servers", "servers", "ping", "address", "trust", "forget"),
            new Group("Get help", "help", "completion"));

    private Commands() {}

    /** Returns every command but {@code help}, which is picocli's. */
    static List<String> names() {
        List<String> names = new ArrayList<>();
        for (Group group : GROUPS) {
            Collections.addAll(names, group.names());
        }
        names.remove("help");
        return names;
    }

    /** Lists the commands under their tasks. */
    static String byTask(Help help) {
        StringBuilder text = new StringBuilder();
        for (Group group : GROUPS) {
            Map<String, Help> commands = new LinkedHashMap<>();
            for (String name : group.names()) {
                commands.put(name, help.subcommands().get(name));
            }
            text.append(help.createHeading("%n" + group.heading() + ":%n")).append(help.commandList(commands));
        }
        return text.toString();
    }

    static Subcommand create(String name) {
        return switch (name) {
            case "enroll" -> new EnrollCommand();
            case "keygen" -> new KeygenCommand();
            case "import" -> new ImportCommand();
            case "pubkey" -> new PubkeyCommand();
            case "sign" -> new SignCommand();
            case "verify" -> new VerifyCommand();
            case "vrf" -> new VrfCommand();
            case "approvals" -> new ApprovalsCommand();
            case "approve" -> new DecisionCommand.Approve();
            case "deny" -> new DecisionCommand.Deny();
            case "csr" -> new CsrCommand();
            case "cert" -> new CertCommand();
            case "list" -> new ListCommand();
            case "show" -> new ShowCommand();
            case "servers" -> new ServersCommand();
            case "ping" -> new PingCommand();
            case "address" -> new AddressCommand();
            case "trust" -> new TrustCommand();
            case "forget" -> new ForgetCommand();
            case "refresh" -> new RefreshCommand();
            case "retire" -> new RetireCommand();
            case "reshare" -> new ReshareCommand();
            case "delete" -> new DeleteCommand();
            case "identity" -> new IdentityCommand();
            case "grant" -> new GrantCommand();
            case "accept" -> new AcceptCommand();
            case "ungrant" -> new UngrantCommand();
            case "backup" -> new BackupCommand();
            case "restore" -> new RestoreCommand();
            case "recovery-key" -> new RecoveryKeyCommand();
            case "recover" -> new RecoverCommand();
            case "passphrase" -> new PassphraseCommand();
            case "agent" -> new AgentCommand();
            case "ssh-agent" -> new SshAgentCommand();
            case "cometbft" -> new CometBftCommand();
            case "gpg" -> new GpgCommand();
            case "completion" -> new CompletionCommand();
            default -> throw new IllegalArgumentException(name);
        };
    }
}
