package dev.halfkey.internal.protocol;

import dev.halfkey.shaded.protobuf.ByteString;
import java.security.SecureRandom;
import java.util.Map;

/** The client's side of a generation. A client that is not on the roster has one too, with only public values. */
public interface ClientShare extends Share {
    /** A server's ticket, and the client's setup for the connection that it came on. */
    record Offer(ByteString ticket, Setup setup) {}

    /** Returns what lets the servers commit this generation. The client sends it only after storing the share. */
    ByteString confirmation();

    /** Starts a refresh into the context's generation. */
    Step<ClientShare> refresh(Context next);

    /**
     * Starts a signature. The result has been verified.
     *
     * @param offers one from each of exactly {@link Roster#serversNeeded} servers
     */
    Step<RawSignature> sign(Context context, SignRequest request, Map<Integer, Offer> offers) throws Abort;

    /** Tells whether {@link #precompute} ever has work, and so needs a background thread. */
    default boolean precomputes() {
        return false;
    }

    /**
     * Does a piece of the next signatures' work ahead of time, in memory, for one use.
     *
     * @return whether another call would do more
     */
    default boolean precompute(SecureRandom random) {
        return false;
    }
}
