package dev.halfkey.e2e;

import dev.halfkey.client.ClientOptions;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.spi.JdbcShareStore;
import dev.halfkey.server.MasterKeySource;
import dev.halfkey.server.ServerAdmin;
import dev.halfkey.server.SigningServer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.sqlite.SQLiteDataSource;

/**
 * The deployment in a release's folder {@code team}. Of the servers a and b, a has a protected key file. Alice has an
 * ordinary home, that of ci has a key source, and Bob's is in a database.
 */
final class Team implements AutoCloseable {
    static final char[] PASSPHRASE = Rig.PASSPHRASE.toCharArray();
    static final List<String> SERVERS = List.of("a", "b");

    final SigningClient alice;
    final SigningClient ci;
    final SigningClient bob;

    private final Path folder;
    private final Map<String, SigningServer> servers = new HashMap<>();

    /** Opens the homes, and makes those that are missing. */
    Team(Path folder) {
        this.folder = folder;
        ClientOptions options = ClientOptions.defaults().withPresignatures(0);
        alice = SigningClient.open(folder.resolve("alice"), PASSPHRASE, options);
        ci = SigningClient.open(folder.resolve("ci"), RecoveryRig.UNPROTECTED, options);
        SQLiteDataSource database = new SQLiteDataSource();
        database.setUrl("jdbc:sqlite:" + folder.resolve("bob.db"));
        bob = SigningClient.open(JdbcShareStore.of(database, "shares", "bob").createTable(), PASSPHRASE, options);
    }

    static MasterKeySource protection(String server) {
        return server.equals("a") ? MasterKeySource.passphrase(PASSPHRASE) : null;
    }

    Map<String, SigningClient> clients() {
        return Map.of("alice", alice, "ci", ci, "bob", bob);
    }

    SigningServer start(String name) {
        SigningServer.Builder builder = SigningServer.builder(folder.resolve(name));
        if (protection(name) != null) {
            builder.masterKeySource(protection(name));
        }
        servers.put(name, builder.listen("127.0.0.1:0").start());
        return servers.get(name);
    }

    void stop(String name) {
        servers.remove(name).close();
    }

    ServerAdmin admin(String name) {
        return servers.get(name).admin();
    }

    @Override
    public void close() {
        clients().values().forEach(SigningClient::close);
        servers.values().forEach(SigningServer::close);
    }
}
