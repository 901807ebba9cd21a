package dev.halfkey.internal.relay;

import dev.halfkey.internal.hash.Fields;
import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.relay.PeerRound.Delivery;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/**
 * The client's end of the relay. It routes the servers' envelopes, and runs its own party or observer beside them.
 *
 * @param <P> the result of the relayed protocol
 * @param <T> what the client makes of it
 */
public final class ClientRelay<P, T> {
    /** The end of a run. */
    public interface Conclusion<P, T> {
        /** Combines this side's result with the report of every party, its own included. */
        T conclude(P result, SortedMap<Integer, ByteString> reports) throws Abort;
    }

    private final RunKeys session;
    private final Set<Integer> servers;
    private final Conclusion<P, T> conclusion;

    private ClientRelay(RunKeys session, Conclusion<P, T> conclusion) {
        this.session = session;
        this.servers = session.peers().others();
        this.conclusion = conclusion;
    }

    /**
     * Starts a run with the servers that have greeted. The client takes part if it is on the roster.
     *
     * @param request adds to the session id what the servers have been asked to do
     */
    public static <P, T> Step<T> start(
            Context context,
            Transcript ctx,
            Map<Integer, ByteString> serverGreetings,
            UnaryOperator<Fields> request,
            Peers.Protocol<P> protocol,
            Conclusion<P, T> conclusion)
            throws Abort {
        Greeting own = context.self() == Round.CLIENT ? null : new Greeting(context, ctx);
        Greetings greetings = Greetings.collect(context, ctx, serverGreetings, own);
        RunKeys session = new RunKeys(context, greetings.sid(request), greetings, own, true);
        ByteString list = greetings.encode();
        return new ClientRelay<>(session, conclusion).send(server -> list, 1, protocol.start(session.peers()));
    }

    /** Sends the servers what they need for the step that this side has just taken, and awaits theirs. */
    private Step<T> send(IntFunction<ByteString> message, int round, Step<P> own) {
        Map<Integer, ByteString> messages = new HashMap<>();
        servers.forEach(server -> messages.put(server, message.apply(server)));
        return Step.send(messages, own.isFinished() ? new AwaitReports(own) : new AwaitEnvelopes(round, own));
    }

    private final class AwaitEnvelopes extends Round<T> {
        private final int round;
        private final Step<P> own;
        private final Delivery delivery;
        private final Map<Integer, List<Envelope>> bySender = new HashMap<>();

        AwaitEnvelopes(int round, Step<P> own) {
            super(servers);
            this.round = round;
            this.own = own;
            this.delivery = PeerRound.deliveryOf(own.next());
        }

        @Override
        protected Step<T> advance(Map<Integer, ByteString> replies) throws Abort {
            Peers peers = session.peers();
            boolean unreadable = peers.observes() && delivery == Delivery.PRIVATE;
            Map<Integer, ByteString> messages = new HashMap<>();
            for (Map.Entry<Integer, ByteString> reply : replies.entrySet()) {
                int server = reply.getKey();
                bySender.put(server, Blame.on(server, () -> verified(server, reply.getValue())));
                messages.put(
                        server,
                        unreadable
                                ? ByteString.EMPTY
                                : session.read(round, delivery, server, between(server, peers.self())));
            }
            Step<P> next = own.next().receive(messages);
            if (!peers.observes()) {
                bySender.put(peers.self(), session.wrap(round, own));
            }
            return send(this::inbox, round + 1, next);
        }

        /** Checks the envelopes for others too. An honest server would otherwise abort, and seem to be at fault. */
        private List<Envelope> verified(int server, ByteString reply) throws Abort {
            List<Integer> recipients = session.recipients(delivery, server);
            List<Envelope> envelopes = Envelope.decode(reply, recipients.size());
            for (int i = 0; i < envelopes.size(); i++) {
                session.verify(round, server, recipients.get(i), envelopes.get(i));
            }
            return envelopes;
        }

        private ByteString inbox(int server) {
            return Envelope.encode(session.peers().committee().without(server).stream()
                    .map(sender -> between(sender, server))
                    .toList());
        }

        private Envelope between(int sender, int recipient) {
            int position = session.recipients(delivery, sender).indexOf(RunKeys.addressOf(delivery, recipient));
            return Objects.requireNonNull(bySender.get(sender)).get(position);
        }
    }

    private final class AwaitReports extends Round<T> {
        private final Step<P> own;

        AwaitReports(Step<P> own) {
            super(servers);
            this.own = own;
        }

        @Override
        protected Step<T> advance(Map<Integer, ByteString> replies) throws Abort {
            session.wipe();
            SortedMap<Integer, ByteString> reports = new TreeMap<>(replies);
            if (!session.peers().observes()) {
                reports.put(session.peers().self(), own.messageFor(CLIENT));
            }
            return Step.finish(conclusion.conclude(own.result(), reports));
        }
    }
}
