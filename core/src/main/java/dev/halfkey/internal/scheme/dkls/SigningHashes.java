package dev.halfkey.internal.scheme.dkls;

import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.SessionIds;
import dev.halfkey.proto.dkls.SignTicketOrBuilder;
import dev.halfkey.shaded.protobuf.ByteString;

/** The hashes of a signing run that both parties compute. */
final class SigningHashes {
    private SigningHashes() {}

    /** Returns the id of Bob's message. */
    static Transcript pre(Context context, Point publicKey, ByteString setupId, byte[] bobNonce) {
        return SessionIds.pre(context.transcript("sign", publicKey, setupId), bobNonce);
    }

    /** Returns the hash through which sid covers Bob's message. */
    static byte[] ofTicket(Transcript pre, SignTicketOrBuilder ticket) {
        return SessionIds.firstMessage(pre)
                .add(ticket.getPoint())
                .add(ticket.getExtension().getCorrections())
                .add(ticket.getExtension().getChoiceCheck())
                .add(ticket.getExtension().getRowCheck())
                .add(ticket.getDeltas())
                .digest();
    }

    /** Returns {@code k_A - k'}. It keeps Alice, who speaks last, from choosing R. */
    static Scalar nonceOffset(Transcript sid, Point rPrime) {
        return sid.hash("nonce").add(rPrime).toScalar();
    }

    /** Returns what hides phi. */
    static Scalar phiMask(Transcript sid, Point gamma1) {
        return sid.hash("gamma1").add(gamma1).toScalar();
    }

    /** Returns what hides Alice's share of s. */
    static Scalar shareMask(Transcript sid, Point gamma2) {
        return sid.hash("gamma2").add(gamma2).toScalar();
    }
}
