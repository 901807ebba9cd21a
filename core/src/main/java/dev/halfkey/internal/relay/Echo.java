package dev.halfkey.internal.relay;

import dev.halfkey.internal.hash.Fields;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Map;

/** Broadcast with abort, in two public rounds: the messages, and then each party's hash of all of them. */
public final class Echo {
    private Echo() {}

    /**
     * Broadcasts a message, which is ignored on an observer.
     *
     * @param next receives the others' messages, once every party has confirmed that it got the same ones
     */
    public static <T> Step<T> broadcast(Peers peers, ByteString message, Round<T> next) {
        return peers.toAll(message, new AwaitMessages<>(peers, message, next));
    }

    private static final class AwaitMessages<T> extends PeerRound<T> {
        private final Peers peers;
        private final ByteString own;
        private final Round<T> next;

        AwaitMessages(Peers peers, ByteString own, Round<T> next) {
            super(peers, Delivery.PUBLIC);
            this.peers = peers;
            this.own = own;
            this.next = next;
        }

        @Override
        protected Step<T> advance(Map<Integer, ByteString> messages) {
            Fields fields = peers.sid().hash("echo");
            peers.committee().parties().forEach(party -> fields.add(messages.getOrDefault(party, own)));
            ByteString view = ByteString.copyFrom(fields.digest());
            return peers.toAll(view, new AwaitViews<>(peers, view, messages, next));
        }
    }

    private static final class AwaitViews<T> extends PeerRound<T> {
        private final Peers peers;
        private final ByteString view;
        private final Map<Integer, ByteString> messages;
        private final Round<T> next;

        AwaitViews(Peers peers, ByteString view, Map<Integer, ByteString> messages, Round<T> next) {
            super(peers, Delivery.PUBLIC);
            this.peers = peers;
            this.view = view;
            this.messages = Map.copyOf(messages);
            this.next = next;
        }

        @Override
        protected Step<T> advance(Map<Integer, ByteString> views) throws Abort {
            for (Map.Entry<Integer, ByteString> other : views.entrySet()) {
                boolean same = other.getValue().equals(view);
                if (peers.relays()) {
                    RelayCheck.RELAY_ECHO.require(same, other.getKey());
                } else {
                    // The party that differs may be an honest one that was lied to.
                    RelayCheck.RELAY_ECHO.require(same);
                }
            }
            return next.receive(messages);
        }
    }
}
