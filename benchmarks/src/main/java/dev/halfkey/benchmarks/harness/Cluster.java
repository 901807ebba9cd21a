package dev.halfkey.benchmarks.harness;

import dev.halfkey.benchmarks.schemes.Variant;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The server processes that several parts share, so that they are compiled once, and one client of theirs, so that a
 * key that takes seconds is made once.
 */
public final class Cluster implements AutoCloseable {
    /** The heap of each server. */
    public static final int HEAP_MIB = 1024;

    private final List<ServerProcess> servers = new ArrayList<>();
    private final List<Relay> relays = new ArrayList<>();
    private final Account account;
    private boolean relayed;

    /** Starts enough servers for the smallest key of any scheme. */
    public Cluster(Workspace workspace) throws IOException, InterruptedException {
        int parties = Variant.all().stream().mapToInt(Variant::parties).max().orElseThrow();
        for (int i = 1; i < parties; i++) {
            servers.add(new ServerProcess(workspace, HEAP_MIB));
        }
        Endpoint.introduce(endpoints());
        account = Account.create(workspace, endpoints());
    }

    /** Returns the server that every key has. */
    public ServerProcess first() {
        return servers.get(0);
    }

    /** Returns the client, which connects straight to the servers from now on. */
    public Account direct() {
        if (relayed) {
            account.enrol(endpoints());
            relayed = false;
        }
        return account;
    }

    /** Returns the client, which connects through {@link #relays} from now on. */
    public Account through(LinkProfile link) throws IOException {
        List<Endpoint> routes = new ArrayList<>();
        for (Endpoint server : endpoints()) {
            if (relays.size() == routes.size()) {
                relays.add(new Relay(server.port(), link));
            }
            routes.add(server.through(relays.get(routes.size())));
        }
        relays.forEach(relay -> relay.use(link));
        if (!relayed) {
            account.enrol(routes);
            relayed = true;
        }
        return account;
    }

    /** Returns the relay in front of each server. */
    public List<Relay> relays() {
        return relays;
    }

    @Override
    public void close() throws IOException {
        servers.forEach(ServerProcess::close);
        for (Relay relay : relays) {
            relay.close();
        }
    }

    private List<Endpoint> endpoints() {
        return servers.stream().map(ServerProcess::endpoint).toList();
    }
}
