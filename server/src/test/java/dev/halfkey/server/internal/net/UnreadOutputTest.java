package dev.halfkey.server.internal.net;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.server.Adapters;
import dev.halfkey.server.SigningPolicy.Decision;
import dev.halfkey.server.internal.runtime.Limits;
import dev.halfkey.server.internal.runtime.Metrics;
import dev.halfkey.server.internal.session.Node;
import dev.halfkey.server.internal.store.Store;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnreadOutputTest {
    @TempDir
    Path dir;

    /** Unflushed writes stand for TLS's own answers behind a full socket, which takes many seconds to fill. */
    @Test
    void peer_thatSendsWhileOutputPilesUp_isDropped() {
        Duration hour = Duration.ofHours(1);
        Limits limits = new Limits(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, hour, hour, hour, Duration.ZERO);
        Metrics metrics = new Metrics(null);
        try (Store store = Store.open(dir, null);
                Node node = new Node(store, Adapters.policy(request -> Decision.allow()), true, limits, metrics);
                Listener listener = new Listener(node, store.identity(), limits, metrics)) {
            EmbeddedChannel channel = new EmbeddedChannel();
            channel.pipeline().addLast(listener.connection(channel));

            channel.write(Unpooled.wrappedBuffer(new byte[60 << 10]));
            channel.pipeline().fireChannelReadComplete();
            assertTrue(channel.isOpen());

            channel.write(Unpooled.wrappedBuffer(new byte[8 << 10]));
            channel.pipeline().fireChannelReadComplete();
            assertFalse(channel.isOpen());
        }
    }
}
