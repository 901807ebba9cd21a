package dev.halfkey.cli;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.ServerInfo;
import dev.halfkey.client.SigningClient;
import dev.halfkey.common.Json;
import dev.halfkey.common.Table;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "List the enrolled servers.", footer = "  halfkey servers")
final class ServersCommand extends HomeCommand {
    @Option(names = "--json", description = "Print an array of objects.")
    boolean json;

    @Override
    int run(Terminal terminal) {
        try (SigningClient client = open(terminal)) {
            Map<String, SigningException> damaged = new TreeMap<>();
            List<ServerInfo> servers = client.servers(damaged::put);
            if (json) {
                terminal.result(Json.of(Stream.concat(
                                servers.stream().map(ServersCommand::facts),
                                damaged.keySet().stream().map(ServersCommand::factsOfDamaged))
                        .toList()));
            } else if (servers.isEmpty() && damaged.isEmpty()) {
                terminal.note("There are no servers in " + home(terminal) + ". Run 'halfkey enroll TOKEN'.");
            } else {
                Table table = new Table().row("NAME", "ADDRESS", "CLIENT", "STATE", "PIN");
                for (ServerInfo server : servers) {
                    String state = server.isDistrusted() ? "distrusted" : "trusted";
                    table.row(server.name(), server.address(), server.clientName(), state, server.pin());
                }
                damaged.keySet().forEach(name -> table.row(name, "-", "-", "damaged", "-"));
                table.print(terminal::result);
                servers.forEach(server -> noteAbandonedSetups(server, terminal));
            }
            damaged.values().forEach(error -> terminal.note("halfkey: " + error.getMessage()));
            return damaged.isEmpty() ? 0 : ErrorCode.DAMAGED_STORE.exitCode();
        }
    }

    private static void noteAbandonedSetups(ServerInfo server, Terminal terminal) {
        if (server.abandonedSetups() > 0) {
            terminal.note("OT setups that server '" + server.name() + "' abandoned at their last step: "
                    + server.abandonedSetups()
                    + ". A broken network or overload explains a few; look into a count that keeps growing.");
        }
    }

    private static Map<String, Object> factsOfDamaged(String name) {
        Map<String, Object> facts = new LinkedHashMap<>();
        facts.put("name", name);
        facts.put("damaged", true);
        return facts;
    }

    private static Map<String, Object> facts(ServerInfo server) {
        Map<String, Object> facts = new LinkedHashMap<>();
        facts.put("name", server.name());
        facts.put("address", server.address());
        facts.put("client", server.clientName());
        facts.put("distrusted", server.isDistrusted());
        facts.put("abandonedSetups", server.abandonedSetups());
        facts.put("pin", server.pin());
        return facts;
    }
}
