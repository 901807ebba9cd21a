package dev.halfkey.internal.relay;

import static dev.halfkey.internal.scheme.threshold.Fixtures.peers;

import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Map;
import java.util.TreeMap;

/** A protocol that only uses the relay: a private message for each party, and then a broadcast of all that came. */
final class Gossip extends PeerRound<Map<Integer, ByteString>> {
    private final Peers peers;

    private Gossip(Peers peers) {
        super(peers, Delivery.PRIVATE);
        this.peers = peers;
    }

    static Step<Map<Integer, ByteString>> start(Peers peers) {
        return peers.toEach(party -> ByteString.copyFromUtf8(peers.self() + ">" + party + " "), new Gossip(peers));
    }

    @Override
    protected Step<Map<Integer, ByteString>> advance(Map<Integer, ByteString> messages) {
        return broadcast(peers, ByteString.copyFrom(new TreeMap<>(messages).values()));
    }

    static Step<Map<Integer, ByteString>> broadcast(Peers peers, ByteString message) {
        return Echo.broadcast(peers, message, new Round<>(peers.others()) {
            @Override
            protected Step<Map<Integer, ByteString>> advance(Map<Integer, ByteString> heard) {
                return Step.finish(Map.of(CLIENT, ByteString.EMPTY), heard);
            }
        });
    }
}
