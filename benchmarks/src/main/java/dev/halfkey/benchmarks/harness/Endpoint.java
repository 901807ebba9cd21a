package dev.halfkey.benchmarks.harness;

import dev.halfkey.server.ServerAdmin;
import java.nio.file.Path;
import java.util.List;

/** A running server: its folder, and its port on loopback. */
public record Endpoint(Path dir, int port) {
    /** The only host that the benchmarks listen on or connect to. */
    public static final String HOST = "127.0.0.1";

    /** Returns the same server, as reached through a relay. */
    public Endpoint through(Relay relay) {
        return new Endpoint(dir, relay.port());
    }

    /** Returns a token for a client. */
    public String invite(String client) {
        try (ServerAdmin admin = ServerAdmin.open(dir)) {
            return admin.invite(client, HOST + ":" + port);
        }
    }

    /** Has each server pin all the others, as keys with several servers need. */
    public static void introduce(List<Endpoint> servers) {
        List<ServerAdmin> admins =
                servers.stream().map(server -> ServerAdmin.open(server.dir)).toList();
        try {
            for (int i = 0; i < admins.size(); i++) {
                for (ServerAdmin other : admins) {
                    if (other != admins.get(i)) {
                        other.peer("peer" + i, admins.get(i).pin());
                    }
                }
            }
        } finally {
            admins.forEach(ServerAdmin::close);
        }
    }
}
