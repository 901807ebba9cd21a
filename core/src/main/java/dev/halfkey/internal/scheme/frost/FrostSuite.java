package dev.halfkey.internal.scheme.frost;

import dev.halfkey.Curve;
import dev.halfkey.Scheme;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.RawSignature;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.protocol.Ticket;
import dev.halfkey.internal.scheme.threshold.KeyShare;
import dev.halfkey.internal.scheme.threshold.SingleUseTicket;
import dev.halfkey.internal.scheme.threshold.ThresholdSuite;
import dev.halfkey.proto.frost.NonceCommitment;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.List;
import java.util.Map;

/** Ed25519 signatures by any t+1 of n parties. */
public final class FrostSuite extends ThresholdSuite {
    @Override
    public Scheme scheme() {
        return Scheme.FROST;
    }

    @Override
    public String id() {
        return "frost/1";
    }

    @Override
    public List<Curve> curves() {
        return List.of(Curve.ED25519);
    }

    @Override
    public void checkRoster(Roster roster) {
        // Any number of signers from two to all will do, and a roster can have no other.
    }

    @Override
    public int sharesToRecover(Roster roster) {
        return roster.signers();
    }

    @Override
    protected Step<RawSignature> sign(
            Context context, KeyShare share, SignRequest request, Map<Integer, ByteString> tickets) throws Abort {
        return AwaitSignatureShares.start(share, request.input(), tickets, context.random());
    }

    @Override
    protected Ticket issueTicket(Context context, KeyShare share) {
        Nonces nonces = Nonces.draw(share.secret(), context.random());
        NonceCommitment message = NonceCommitment.newBuilder()
                .setPoints(nonces.commitments().encoded())
                .build();
        return new SingleUseTicket(
                message.toByteString(),
                request -> new AwaitCommitmentList(context.roster(), share, nonces, request.input()));
    }
}
