package dev.halfkey.server.internal.cli;

import dev.halfkey.common.Json;
import dev.halfkey.common.Table;
import dev.halfkey.server.AuditEntry;
import dev.halfkey.server.AuditQuery;
import dev.halfkey.server.ClientStatus;
import dev.halfkey.server.KeyStatus;
import dev.halfkey.server.ServerAdmin;
import dev.halfkey.server.internal.store.Store;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Sums up a server from its folder and database. */
@Command(
        name = "status",
        description = "Sums up the master key, clients, keys and last backup, while the server runs or not.",
        footer = "  halfkey-server status --json")
final class StatusCommand extends Subcommand {
    private static final List<String> KEY_STATES =
            List.of("active", "pending", "disabled", "locked", "needs-refresh", "damaged");

    @Option(names = "--json", description = "Prints one JSON object.")
    boolean json;

    private final Json object = new Json();
    private final Table table = new Table();

    @Override
    void run(Main main) {
        main.withStore(this::addStore);
        main.withAdmin(admin -> {
            List<KeyStatus> keys = admin.keys();
            addClients(admin.clients());
            addKeys(keys);
            add("peers", "Peers", admin.peers().size());
            add("address", "Last address", admin.lastAddress());
            add("lastBackup", "Last backup", lastBackup(admin));
            if (json) {
                main.out.println(object);
            } else {
                table.print(main.out::println);
            }
            main.out.flush();
            KeyCommands.Keys.reportDamage(keys);
        });
    }

    private boolean addStore(Store store) {
        add("folder", "Folder", store.keyFile().dir());
        add("pin", "Pin", store.identity().pin());
        add("database", "Database", store.database().isShared() ? "postgresql" : "sqlite");
        add("masterKey", "Master key", store.keyFile().form().name().toLowerCase(Locale.ROOT));
        add("rotationUnfinished", "Unfinished rotation", store.keyFile().read().getMasterKeysCount() > 1);
        add("restoreUnfinished", "Unfinished restore", store.isHalfRestored());
        return true;
    }

    private void addClients(List<ClientStatus> clients) {
        int revoked = (int) clients.stream().filter(ClientStatus::isRevoked).count();
        Map<String, Integer> states = new LinkedHashMap<>();
        states.put("active", clients.size() - revoked);
        states.put("revoked", revoked);
        addCounts("clients", "Clients", states);
        Instant lastSeen = clients.stream()
                .flatMap(client -> client.lastSeen().stream())
                .max(Instant::compareTo)
                .orElse(null);
        add("lastSeen", "Last client seen", lastSeen);
    }

    private void addKeys(List<KeyStatus> keys) {
        Map<String, Integer> states = new LinkedHashMap<>();
        KEY_STATES.forEach(state -> states.put(state, 0));
        keys.forEach(key -> states.merge(KeyCommands.Keys.state(key), 1, Integer::sum));
        addCounts("keys", "Keys", states);
        add(
                "signatures",
                "Signatures",
                keys.stream().mapToLong(KeyStatus::signatures).sum());
    }

    private static @Nullable Instant lastBackup(ServerAdmin admin) {
        return admin.audit(AuditQuery.all().action("backup").last(1)).stream()
                .map(AuditEntry::time)
                .findAny()
                .orElse(null);
    }

    private void addCounts(String field, String label, Map<String, Integer> counts) {
        object.put(field, counts);
        String text = counts.entrySet().stream()
                .filter(count -> count.getValue() > 0)
                .map(count -> count.getValue() + " " + count.getKey())
                .collect(Collectors.joining(", "));
        table.row(label, text.isEmpty() ? "0" : text);
    }

    private void add(String field, String label, @Nullable Object value) {
        object.put(field, value);
        if (value instanceof Boolean flag) {
            table.row(label, flag ? "yes" : "no");
        } else {
            table.row(label, value == null ? "-" : value);
        }
    }
}
