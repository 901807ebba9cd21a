package dev.halfkey.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.halfkey.internal.identity.Identity;
import dev.halfkey.proto.wire.Error;
import dev.halfkey.proto.wire.Hello;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.server.Adapters;
import dev.halfkey.server.SigningPolicy;
import dev.halfkey.server.internal.net.Listener;
import dev.halfkey.server.internal.net.PlainPeer;
import dev.halfkey.server.internal.runtime.Limits;
import dev.halfkey.server.internal.runtime.Metrics;
import dev.halfkey.server.internal.session.Node;
import dev.halfkey.server.internal.store.Store;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.local.LocalIoHandler;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLEngine;

/** A real node that listens nowhere, and gives each input a connection of its own. */
abstract class ServerTarget implements Target {
    static final Request HELLO =
            Request.newBuilder().setHello(Hello.newBuilder().addVersions(1)).build();

    /** These stand for an unexpected exception, a statement that the database refused, and a leaked quota. */
    private static final Set<Error.Code> FINDINGS = Set.of(Error.Code.FAILED, Error.Code.UNAVAILABLE, Error.Code.BUSY);

    final Store store;
    final Identity identity = Identity.generate(Fixtures.RANDOM);

    private final Node node;
    private final Listener listener;
    private final SSLEngine proved;
    private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, LocalIoHandler.newFactory());

    ServerTarget(Path folder) {
        Duration patience = Duration.ofMinutes(10);
        Limits limits =
                new Limits(32, 32, 32, 8 << 20, 2, 32, 32, 8, 64, 100_000, patience, patience, patience, Duration.ZERO);
        Metrics metrics = new Metrics(null);
        store = Store.open(folder, null);
        node = new Node(store, Adapters.policy(request -> SigningPolicy.Decision.allow()), true, limits, metrics);
        listener = new Listener(node, store.identity(), limits, metrics);
        proved = PlainPeer.handshake(identity, store.identity());
    }

    abstract void talk(PlainPeer peer, Input input) throws Exception;

    @Override
    public void run(Input input) throws Exception {
        try (PlainPeer peer = connect()) {
            talk(peer, input);
        }
        assertEquals(0, PlainPeer.bufferedBytes(listener));
    }

    @Override
    public void close() {
        listener.close();
        loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).syncUninterruptibly();
        node.close();
        store.close();
    }

    final PlainPeer connect() throws Exception {
        return new PlainPeer(listener, loop, proved);
    }

    /** A request in its turn is always answered. The server hangs up without a word only after an exception. */
    static Response answer(PlainPeer peer) throws InterruptedException {
        Response response = peer.receive().orElseThrow(() -> new AssertionError("The server hung up"));
        assertFalse(response.hasError() && FINDINGS.contains(response.getError().getCode()), response::toString);
        return response;
    }
}
