package dev.halfkey.internal.scheme.twoparty;

import dev.halfkey.internal.hash.Fields;
import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.protocol.SessionIds;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.shaded.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * The start of a two-party run: the first sender's nonce, and the id that follows from it.
 *
 * @param pre the id that the first message is bound to
 */
public record Handshake(ByteString nonce, Transcript pre) {
    /** Starts a run, as the first sender. The public key is null while it is being created. */
    public static Handshake open(Context context, String operation, @Nullable Point publicKey) {
        return of(context, operation, publicKey, SessionIds.nonce(context.random()));
    }

    /** Joins the run that the peer started with this nonce. */
    public static Handshake join(Context context, String operation, @Nullable Point publicKey, ByteString nonce)
            throws Abort {
        return of(context, operation, publicKey, Decode.bytes(nonce, SessionIds.NONCE_BYTES));
    }

    /** Draws the second sender's nonce. */
    public static ByteString secondNonce(Context context) {
        return ByteString.copyFrom(SessionIds.nonce(context.random()));
    }

    /** Returns sid, given the fields of the first message other than its nonce. */
    public Transcript sid(ByteString secondNonce, @Nullable SignRequest request, ByteString... firstMessage)
            throws Abort {
        Fields fields = SessionIds.firstMessage(pre);
        for (ByteString field : firstMessage) {
            fields.add(field);
        }
        return SessionIds.sid(pre, fields.digest(), Decode.bytes(secondNonce, SessionIds.NONCE_BYTES), request);
    }

    private static Handshake of(Context context, String operation, @Nullable Point publicKey, byte[] nonce) {
        Transcript ctx = context.transcript(operation, publicKey, ByteString.EMPTY);
        return new Handshake(ByteString.copyFrom(nonce), SessionIds.pre(ctx, nonce));
    }
}
