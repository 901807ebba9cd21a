package dev.halfkey.internal.relay;

import dev.halfkey.internal.protocol.Abort;

/** Names the sender when a message that is known to be its own fails a check. */
public final class Blame {
    /** Decodes or checks a message. */
    public interface Reading<T> {
        /** Returns what the message holds. */
        T read() throws Abort;
    }

    private Blame() {}

    /** Runs a reading, and blames a party if it fails a check. */
    public static <T> T on(int party, Reading<T> reading) throws Abort {
        try {
            return reading.read();
        } catch (Abort abort) {
            throw abort.blame(party);
        }
    }
}
