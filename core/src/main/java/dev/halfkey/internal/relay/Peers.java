package dev.halfkey.internal.relay;

import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.sharing.Committee;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;

/**
 * One side's view of who is in a run.
 *
 * @param self a member of the committee, or {@link Round#CLIENT} for an observer
 * @param relays whether this side carries the messages, and so knows that all got the same public ones
 */
public record Peers(Transcript sid, Committee committee, int self, boolean relays) {
    /** A protocol, from the moment that round 0 has settled who takes part. */
    public interface Protocol<T> {
        /** Takes this side's first step. */
        Step<T> start(Peers peers) throws Abort;
    }

    /** Returns the parties other than this side. */
    public Set<Integer> others() {
        return Set.copyOf(committee.without(self));
    }

    /** Tells whether this side only follows the run. */
    public boolean observes() {
        return self == Round.CLIENT;
    }

    /** Sends everyone else the same message. */
    public <T> Step<T> toAll(ByteString message, PeerRound<T> next) {
        return toEach(party -> message, next);
    }

    /** Sends everyone else a message of their own. An observer sends nothing. */
    public <T> Step<T> toEach(IntFunction<ByteString> message, PeerRound<T> next) {
        Map<Integer, ByteString> messages = new HashMap<>();
        if (!observes()) {
            next.senders().forEach(party -> messages.put(party, message.apply(party)));
        }
        return Step.send(messages, next);
    }

    /** Has an observer wait for a round. */
    public <T> Step<T> listen(PeerRound<T> next) {
        return Step.send(Map.of(), next);
    }

    /** Has an observer skip a private round, and then take a step. */
    public <T> Step<T> sitOut(Step<T> then) {
        return listen(new PeerRound<T>(this, PeerRound.Delivery.PRIVATE) {
            @Override
            protected Step<T> advance(Map<Integer, ByteString> unreadable) {
                return then;
            }
        });
    }
}
