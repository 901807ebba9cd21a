package dev.halfkey.internal.relay;

import dev.halfkey.internal.hash.Fields;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.protocol.Turn;
import dev.halfkey.internal.relay.PeerRound.Delivery;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * A server's end of the relay. It has sent its greeting, and awaits everyone's.
 *
 * @param <P> the result of the relayed protocol
 * @param <T> what the server makes of it
 */
public final class ServerRelay<P, T> extends Turn<T> {
    private final Greeting own;
    private final int size;
    private final UnaryOperator<Fields> request;
    private final Peers.Protocol<P> protocol;
    private final Function<P, T> conclusion;

    /**
     * Prepares a run of exactly {@code size} parties.
     *
     * @param request adds to the session id what this server has been asked to do
     */
    public ServerRelay(
            Greeting own,
            int size,
            UnaryOperator<Fields> request,
            Peers.Protocol<P> protocol,
            Function<P, T> conclusion) {
        super(CLIENT);
        this.own = own;
        this.size = size;
        this.request = request;
        this.protocol = protocol;
        this.conclusion = conclusion;
    }

    @Override
    protected Step<T> advance(ByteString message) throws Abort {
        Greetings greetings = Greetings.decode(own, message, size);
        RunKeys session = new RunKeys(own.context(), greetings.sid(request), greetings, own, false);
        return emit(session, 1, protocol.start(session.peers()));
    }

    private Step<T> emit(RunKeys session, int round, Step<P> step) {
        if (step.isFinished()) {
            session.wipe();
            return Step.finish(step.messages(), conclusion.apply(step.result()));
        }
        ByteString envelopes = Envelope.encode(session.wrap(round, step));
        return Step.send(Map.of(CLIENT, envelopes), new AwaitEnvelopes(session, round, step.next()));
    }

    /** Awaits one envelope from each other party, in roster order. */
    private final class AwaitEnvelopes extends Turn<T> {
        private final RunKeys session;
        private final int round;
        private final Round<P> party;

        AwaitEnvelopes(RunKeys session, int round, Round<P> party) {
            super(CLIENT);
            this.session = session;
            this.round = round;
            this.party = party;
        }

        @Override
        protected Step<T> advance(ByteString message) throws Abort {
            int self = session.peers().self();
            Delivery delivery = PeerRound.deliveryOf(party);
            List<Integer> senders = session.peers().committee().without(self);
            Iterator<Envelope> envelopes =
                    Envelope.decode(message, senders.size()).iterator();
            Map<Integer, ByteString> messages = new HashMap<>();
            for (int sender : senders) {
                Envelope envelope = envelopes.next();
                session.verify(round, sender, RunKeys.addressOf(delivery, self), envelope);
                messages.put(sender, session.read(round, delivery, sender, envelope));
            }
            return emit(session, round + 1, party.receive(messages));
        }
    }
}
