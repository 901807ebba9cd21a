package dev.halfkey.internal.protocol;

import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A party that is waiting for messages. It works once: a rejected message also uses it up.
 *
 * @param <T> the result of the whole run
 */
public abstract class Round<T> {
    /** How a server addresses the client, which need not be on the roster. */
    public static final int CLIENT = -1;

    /** The most that one party sends another in one round: a whole message to sign, and room for the rest. */
    public static final int MAX_MESSAGE_BYTES = 5 << 20;

    private final Set<Integer> senders;
    private final AtomicBoolean used = new AtomicBoolean();

    /** Waits for one message from each sender. */
    protected Round(Set<Integer> senders) {
        this.senders = Set.copyOf(senders);
    }

    /** Returns the parties awaited. */
    public final Set<Integer> senders() {
        return senders;
    }

    /** Takes one message from each party awaited. */
    public final Step<T> receive(Map<Integer, ByteString> messages) throws Abort {
        MessageCheck.ROUND_UNUSED.require(!used.getAndSet(true));
        MessageCheck.SENDER.require(messages.keySet().equals(senders));
        for (ByteString message : messages.values()) {
            MessageCheck.MESSAGE_SIZE.require(message.size() <= MAX_MESSAGE_BYTES);
        }
        return advance(messages);
    }

    /**
     * Tells whether the outcome of this round can reveal a bit of the share. A server runs such a round only while
     * it holds the key's decryption lease, and stores the outcome before it replies.
     */
    public boolean needsLease() {
        return false;
    }

    /**
     * Returns the roster indices of the other servers with which this run uses oblivious transfer. While one of them is
     * banned, a server sends neither the message that leads to this round nor any later one.
     */
    public Set<Integer> linkedServers() {
        return Set.of();
    }

    /**
     * Tells whether the message that leads to this round is a server's consent, with which others can finish the
     * signature without it. A server then checks the client, the key and its limits before it sends that message.
     */
    public boolean followsConsent() {
        return false;
    }

    /**
     * Tells whether a peer has seen if its guesses at this side's secret were right, in a setup that has yet to end. A
     * peer that was wrong must abandon the setup, so a server limits how often a run is left at such a round.
     */
    public boolean inGuessableSetup() {
        return false;
    }

    /** Returns how many servers a client's round can do without. It gets an empty message in place of each. */
    public int spareSenders() {
        return 0;
    }

    /** Runs the round, on messages from the right senders. */
    protected abstract Step<T> advance(Map<Integer, ByteString> messages) throws Abort;
}
