package dev.halfkey.internal.scheme.twoparty;

import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.ClientShare;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.ServerShare;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.protocol.Turn;
import dev.halfkey.internal.zk.Commitment;
import dev.halfkey.internal.zk.Purpose;
import dev.halfkey.proto.twoparty.RefreshOpening;
import dev.halfkey.proto.twoparty.RefreshReply;
import dev.halfkey.proto.twoparty.Start;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Map;

/** One side of a refresh: the parties draw a factor rho together. Alice multiplies her share by it, and Bob
 * divides his. */
final class Refresh {
    private static final String OPERATION = "refresh";
    private static final String LABEL = "refresh seed";

    private final TwoPartySuite suite;
    private final Context context;
    private final KeyHalf old;
    private final ByteString seed;

    Refresh(TwoPartySuite suite, Context context, KeyHalf old) {
        this.suite = suite;
        this.context = context;
        this.old = old;
        this.seed = ByteString.copyFrom(context.randomBytes(context.group().scalarLength()));
    }

    Step<ClientShare> client() {
        Handshake handshake = Handshake.open(context, OPERATION, old.publicKey());
        Commitment commitment = Commitment.to(purpose(handshake), context.random(), seed);
        Start start = Start.newBuilder()
                .setNonce(handshake.nonce())
                .setCommitment(commitment.digest())
                .build();
        return Step.send(Map.of(Roster.BOB, start.toByteString()), new AwaitReply(handshake, commitment));
    }

    Round<ServerShare> server() {
        return new AwaitStart();
    }

    private final class AwaitStart extends Turn<ServerShare> {
        AwaitStart() {
            super(Round.CLIENT);
        }

        @Override
        protected Step<ServerShare> advance(ByteString message) throws Abort {
            Start start = Decode.message(Start.parser(), message);
            Handshake handshake = Handshake.join(context, OPERATION, old.publicKey(), start.getNonce());
            ByteString commitment = Commitment.decode(context.group(), start.getCommitment());
            ByteString nonce = Handshake.secondNonce(context);
            return send(
                    RefreshReply.newBuilder().setNonce(nonce).setSeed(seed).build(),
                    new AwaitOpening(purpose(handshake), commitment, handshake.sid(nonce, null, commitment)));
        }
    }

    private final class AwaitReply extends Turn<ClientShare> {
        private final Handshake handshake;
        private final Commitment commitment;

        AwaitReply(Handshake handshake, Commitment commitment) {
            super(Roster.BOB);
            this.handshake = handshake;
            this.commitment = commitment;
        }

        @Override
        protected Step<ClientShare> advance(ByteString message) throws Abort {
            RefreshReply reply = Decode.message(RefreshReply.parser(), message);
            Transcript sid = handshake.sid(reply.getNonce(), null, commitment.digest());
            return Confirmation.client(
                    suite,
                    agree(sid, reply.getSeed()),
                    setup -> RefreshOpening.newBuilder()
                            .setSetup(setup)
                            .setSalt(commitment.salt())
                            .setSeed(seed)
                            .build());
        }
    }

    private final class AwaitOpening extends Turn<ServerShare> {
        private final Purpose alice;
        private final ByteString commitment;
        private final Transcript sid;

        AwaitOpening(Purpose alice, ByteString commitment, Transcript sid) {
            super(Round.CLIENT);
            this.alice = alice;
            this.commitment = commitment;
            this.sid = sid;
        }

        @Override
        protected Step<ServerShare> advance(ByteString message) throws Abort {
            RefreshOpening opening = Decode.message(RefreshOpening.parser(), message);
            Commitment.verify(alice, commitment, opening.getSalt(), TwoPartyCheck.REFRESH_OPENING, opening.getSeed());
            return Confirmation.server(suite, agree(sid, opening.getSeed()), opening.getSetup());
        }
    }

    private static Purpose purpose(Handshake handshake) {
        return new Purpose(handshake.pre(), Roster.ALICE, LABEL);
    }

    private Agreement agree(Transcript sid, ByteString peerSeed) throws Abort {
        Decode.bytes(peerSeed, seed.size());
        boolean alice = old.party() == Roster.ALICE;
        Scalar rho = sid.hash("refresh")
                .add(alice ? seed : peerSeed)
                .add(alice ? peerSeed : seed)
                .toScalar();
        Scalar inverse = rho.invert();
        // Each side works out the other's new public share itself. It is the identity only if rho is zero.
        Point peerShare = Decode.nonIdentity(old.peerShare().multiply(alice ? inverse : rho));
        Scalar secret = old.secret().multiply(alice ? rho : inverse);
        // With rho, a thief of an old share would have the new one.
        rho.wipe();
        inverse.wipe();
        return new Agreement(
                context,
                sid,
                secret,
                peerShare,
                old.publicKey(),
                old.chainCode().toByteArray());
    }
}
