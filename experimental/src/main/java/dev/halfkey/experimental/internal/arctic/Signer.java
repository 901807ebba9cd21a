package dev.halfkey.experimental.internal.arctic;

import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.protocol.MessageCheck;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.protocol.Ticket;
import dev.halfkey.internal.protocol.Turn;
import dev.halfkey.internal.scheme.threshold.ThresholdSuite;
import dev.halfkey.internal.sharing.Committee;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** A server's two rounds: it announces R_i, and answers the list of all announcements with z_i. */
final class Signer extends Turn<Ticket.Signed> {
    private final Context context;
    private final Signing signing;

    Signer(Context context, Signing signing) {
        super(CLIENT);
        this.context = context;
        this.signing = signing;
    }

    @Override
    protected Step<Ticket.Signed> advance(ByteString call) throws Abort {
        Decode.bytes(call, 0);
        Scalar k = signing.nonceShare();
        Point point = context.group().multiplyBase(k);
        ByteString announcement = signing.announce(point);
        return Step.send(Map.of(CLIENT, announcement), new AwaitList(k, point, announcement));
    }

    /** The list has the signers' roster indices, one byte each, and then their announcements. */
    private final class AwaitList extends Turn<Ticket.Signed> {
        private final Scalar k;
        private final Point point;
        private final ByteString own;

        AwaitList(Scalar k, Point point, ByteString own) {
            super(CLIENT);
            this.k = k;
            this.point = point;
            this.own = own;
        }

        @Override
        public boolean followsConsent() {
            return true;
        }

        @Override
        protected Step<Ticket.Signed> advance(ByteString list) throws Abort {
            try {
                Scalar z = signing.signatureShare(k, signing.open(read(list)));
                return Step.finish(Map.of(CLIENT, ByteString.copyFrom(z.encode())), Ticket.Signed.INSTANCE);
            } finally {
                k.wipe();
            }
        }

        private SortedMap<Integer, Point> read(ByteString list) throws Abort {
            MessageCheck.LENGTH.require(list.size() % (1 + Signing.ANNOUNCEMENT_BYTES) == 0);
            int count = list.size() / (1 + Signing.ANNOUNCEMENT_BYTES);
            ArcticCheck.ARCTIC_SIGNER_COUNT.require(count == context.roster().signers());
            Committee signers = Committee.decode(context.roster(), list.substring(0, count));
            ThresholdSuite.checkClientSigns(context.roster(), signers);
            SortedMap<Integer, Point> points = new TreeMap<>();
            boolean listed = false;
            int offset = count;
            for (int party : signers.parties()) {
                ByteString announcement = list.substring(offset, offset + Signing.ANNOUNCEMENT_BYTES);
                boolean isOwn = party == context.self() && announcement.equals(own);
                points.put(party, isOwn ? point : signing.accept(party, announcement));
                listed |= isOwn;
                offset += Signing.ANNOUNCEMENT_BYTES;
            }
            ArcticCheck.ARCTIC_OWN_NONCE.require(listed);
            return points;
        }
    }
}
