package dev.halfkey.experimental.testing;

import dev.halfkey.cli.testing.Cli;
import dev.halfkey.client.SigningClient;
import dev.halfkey.e2e.Interceptor;
import dev.halfkey.server.SigningPolicy;
import dev.halfkey.server.SigningServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Servers s0, s1, ... on loopback that allow experimental schemes and pin each other, and a home enrolled with all. */
public final class Deployment implements AutoCloseable {
    /** The servers' name for the client. */
    public static final String CLIENT = "alice";

    private final Path folder;
    private final List<SigningServer> servers = new ArrayList<>();
    private final Cli cli;
    private final SigningClient client;

    private volatile SigningPolicy policy = request -> SigningPolicy.Decision.allow();

    public Deployment(Path folder, int size) {
        this.folder = folder;
        cli = Cli.fresh(folder);
        client = SigningClient.open(
                cli.home(), cli.environment().get("HALFKEY_PASSPHRASE").toCharArray());
        for (int i = 0; i < size; i++) {
            servers.add(builder(i).listen("127.0.0.1:0").allowExperimental().start());
        }
        for (int i = 0; i < size; i++) {
            for (int peer = 0; peer < size; peer++) {
                if (peer != i) {
                    server(i).admin().peer("s" + peer, server(peer).pin());
                }
            }
            client.enroll(server(i).admin().invite(CLIENT), "s" + i);
        }
    }

    public SigningClient client() {
        return client;
    }

    /** Returns the command, in the same home as the client. */
    public Cli cli() {
        return cli;
    }

    public SigningServer server(int index) {
        return servers.get(index);
    }

    /** Puts an interceptor before a server. Call it before the first key is made. */
    public Interceptor intercept(int index) throws IOException {
        return new Interceptor(cli.home(), "s" + index, folder.resolve("s" + index));
    }

    /** Sets the policy of every server. */
    public void policy(SigningPolicy policy) {
        this.policy = policy;
    }

    /** Starts a server again at its address. It refuses experimental schemes unless the settings allow them. */
    public void restart(int index, UnaryOperator<SigningServer.Builder> settings) {
        server(index).close();
        servers.set(
                index,
                settings.apply(builder(index).listen(server(index).address())).start());
    }

    /** Starts a server again with no policy at all, so that it makes its checks as late as it can. */
    public void restartWithoutPolicy(int index) {
        restart(
                index,
                unused -> SigningServer.builder(folder.resolve("s" + index))
                        .listen(server(index).address())
                        .allowExperimental());
    }

    @Override
    public void close() {
        client.close();
        servers.forEach(SigningServer::close);
    }

    private SigningServer.Builder builder(int index) {
        return SigningServer.builder(folder.resolve("s" + index))
                .allowGrants()
                .policy(request -> policy.decide(request));
    }
}
