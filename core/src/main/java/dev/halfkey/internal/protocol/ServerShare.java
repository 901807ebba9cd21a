package dev.halfkey.internal.protocol;

import dev.halfkey.shaded.protobuf.ByteString;

/** A server's side of a generation. */
public interface ServerShare extends Share {
    /** Checks {@link ClientShare#confirmation}. The generation must not be committed without it. */
    void checkConfirmation(Context context, ByteString confirmation) throws Abort;

    /** Starts a refresh into the context's generation. */
    Round<ServerShare> refresh(Context next);

    /** Makes the first message of one signature. Several may be made from one setup before any is redeemed. */
    Ticket issueTicket(Context context, Setup setup);
}
