package dev.halfkey.cli;

import dev.halfkey.ErrorCode;
import dev.halfkey.KeySpec;
import dev.halfkey.SigningException;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.common.Json;
import dev.halfkey.common.Table;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "List the keys.", footer = "  halfkey list --json")
final class ListCommand extends HomeCommand {
    @Option(names = "--json", description = "Print an array of objects.")
    boolean json;

    @Override
    int run(Terminal terminal) {
        try (SigningClient client = open(terminal)) {
            Map<String, SigningException> damaged = new TreeMap<>();
            List<SigningKey> keys = client.keys(damaged::put);
            if (json) {
                printJson(keys, damaged.keySet(), terminal);
            } else if (keys.isEmpty() && damaged.isEmpty()) {
                terminal.note("There are no keys in " + home(terminal) + ".");
            } else {
                printTable(keys, damaged.keySet(), terminal);
            }
            damaged.values().forEach(error -> terminal.note("halfkey: " + error.getMessage()));
            return damaged.isEmpty() ? 0 : ErrorCode.DAMAGED_STORE.exitCode();
        }
    }

    private static void printJson(List<SigningKey> keys, Set<String> damaged, Terminal terminal) {
        SortedMap<String, Map<String, Object>> byName = new TreeMap<>();
        keys.forEach(key -> byName.put(key.name(), KeyFacts.json(key)));
        damaged.forEach(name -> byName.put(name, KeyFacts.jsonOfDamaged(name)));
        terminal.result(Json.of(List.copyOf(byName.values())));
    }

    private static void printTable(List<SigningKey> keys, Set<String> damaged, Terminal terminal) {
        SortedMap<String, Object[]> byName = new TreeMap<>();
        keys.forEach(key -> byName.put(key.name(), cells(key)));
        damaged.forEach(name -> byName.put(name, new Object[] {name, "-", "-", "-", "-", "-", KeyFacts.DAMAGED}));
        Table table = new Table().row("NAME", "SCHEME", "CURVE", "SIGNERS", "GENERATION", "ORIGIN", "STATE");
        byName.values().forEach(table::row);
        table.print(terminal::result);
    }

    private static Object[] cells(SigningKey key) {
        KeySpec spec = key.spec();
        String signers = spec.signers() + " of " + spec.parties().size();
        String origin = key.isImported() ? "imported" : "generated";
        return new Object[] {
            key.name(), spec.scheme(), key.curve(), signers, key.generation(), origin, KeyFacts.state(key)
        };
    }
}
