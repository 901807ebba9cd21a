package dev.halfkey.internal.protocol;

import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.MessageLite;
import java.util.Map;
import java.util.Set;

/** A round with one peer: {@link Round#CLIENT} on a server, and {@link Roster#BOB} on a two-party client. */
public abstract class Turn<T> extends Round<T> {
    private final int peer;

    /** Waits for one message from the peer. */
    protected Turn(int peer) {
        super(Set.of(peer));
        this.peer = peer;
    }

    /** Runs the round. */
    protected abstract Step<T> advance(ByteString message) throws Abort;

    @Override
    protected final Step<T> advance(Map<Integer, ByteString> messages) throws Abort {
        return advance(messages.values().iterator().next());
    }

    /** Sends a message and waits for the answer. */
    protected final Step<T> send(MessageLite message, Round<T> next) {
        return Step.send(Map.of(peer, message.toByteString()), next);
    }

    /** Sends the last message of the run. */
    protected final Step<T> finish(MessageLite message, T result) {
        return Step.finish(Map.of(peer, message.toByteString()), result);
    }
}
