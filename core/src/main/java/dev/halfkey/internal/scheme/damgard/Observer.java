package dev.halfkey.internal.scheme.damgard;

import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.relay.PeerRound;
import dev.halfkey.internal.relay.Peers;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Map;

/** A client that holds no share. It learns R, and catches a malformed message before the servers abort over it. */
final class Observer {
    private Observer() {}

    static Step<Point> start(Peers peers) {
        return peers.sitOut(peers.listen(new AwaitNonceShares(peers)));
    }

    private static final class AwaitNonceShares extends PeerRound<Point> {
        private final Peers peers;

        AwaitNonceShares(Peers peers) {
            super(peers, Delivery.PUBLIC);
            this.peers = peers;
        }

        @Override
        protected Step<Point> advance(Map<Integer, ByteString> messages) throws Abort {
            return peers.listen(new AwaitProductProofs(peers, new OpenedNonce(peers, messages, null)));
        }
    }

    private static final class AwaitProductProofs extends PeerRound<Point> {
        private final OpenedNonce opened;

        AwaitProductProofs(Peers peers, OpenedNonce opened) {
            super(peers, Delivery.PUBLIC);
            this.opened = opened;
        }

        @Override
        protected Step<Point> advance(Map<Integer, ByteString> messages) throws Abort {
            opened.checkProduct(messages, null);
            return Step.finish(opened.nonce());
        }
    }
}
