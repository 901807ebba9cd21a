package dev.halfkey.internal.scheme.twoparty;

import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Check;
import dev.halfkey.internal.protocol.ClientShare;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.ServerShare;
import dev.halfkey.internal.protocol.Share;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.protocol.Turn;
import dev.halfkey.internal.zk.Commitment;
import dev.halfkey.internal.zk.FischlinProof;
import dev.halfkey.internal.zk.Purpose;
import dev.halfkey.proto.twoparty.Contribution;
import dev.halfkey.proto.twoparty.CreateOpening;
import dev.halfkey.proto.twoparty.CreateReply;
import dev.halfkey.proto.twoparty.Start;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Arrays;
import java.util.Map;

/** One side of key generation: Alice commits to her contribution, Bob sends his, and Alice opens. */
final class Creation {
    static final String OPERATION = "create";
    static final String LABEL = "key share";

    private final TwoPartySuite suite;
    private final Context context;
    private final Scalar secret;

    Creation(TwoPartySuite suite, Context context) {
        this.suite = suite;
        this.context = context;
        this.secret = context.group().randomScalar(context.random());
    }

    Step<ClientShare> client() {
        Handshake handshake = Handshake.open(context, OPERATION, null);
        Purpose purpose = new Purpose(handshake.pre(), Roster.ALICE, LABEL);
        Contribution own = contribute(purpose);
        Commitment commitment = Commitment.to(purpose, context.random(), fields(own));
        Start start = Start.newBuilder()
                .setNonce(handshake.nonce())
                .setCommitment(commitment.digest())
                .build();
        return Step.send(Map.of(Roster.BOB, start.toByteString()), new AwaitReply(handshake, own, commitment));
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
            Handshake handshake = Handshake.join(context, OPERATION, null, start.getNonce());
            ByteString commitment = Commitment.decode(context.group(), start.getCommitment());
            ByteString nonce = Handshake.secondNonce(context);
            Transcript sid = handshake.sid(nonce, null, commitment);
            Contribution own = contribute(new Purpose(sid, Roster.BOB, LABEL));
            return send(
                    CreateReply.newBuilder()
                            .setNonce(nonce)
                            .setContribution(own)
                            .build(),
                    new AwaitOpening(new Purpose(handshake.pre(), Roster.ALICE, LABEL), commitment, sid, own));
        }
    }

    private final class AwaitReply extends Turn<ClientShare> {
        private final Handshake handshake;
        private final Contribution own;
        private final Commitment commitment;

        AwaitReply(Handshake handshake, Contribution own, Commitment commitment) {
            super(Roster.BOB);
            this.handshake = handshake;
            this.own = own;
            this.commitment = commitment;
        }

        @Override
        protected Step<ClientShare> advance(ByteString message) throws Abort {
            CreateReply reply = Decode.message(CreateReply.parser(), message);
            Transcript sid = handshake.sid(reply.getNonce(), null, commitment.digest());
            Contribution peer = reply.getContribution();
            Point peerShare = verify(new Purpose(sid, Roster.BOB, LABEL), peer, TwoPartyCheck.CREATE_SERVER_PROOF);
            return Confirmation.client(
                    suite,
                    agree(sid, peerShare, own, peer),
                    setup -> CreateOpening.newBuilder()
                            .setSetup(setup)
                            .setSalt(commitment.salt())
                            .setContribution(own)
                            .build());
        }
    }

    private final class AwaitOpening extends Turn<ServerShare> {
        private final Purpose alice;
        private final ByteString commitment;
        private final Transcript sid;
        private final Contribution own;

        AwaitOpening(Purpose alice, ByteString commitment, Transcript sid, Contribution own) {
            super(Round.CLIENT);
            this.alice = alice;
            this.commitment = commitment;
            this.sid = sid;
            this.own = own;
        }

        @Override
        protected Step<ServerShare> advance(ByteString message) throws Abort {
            CreateOpening opening = Decode.message(CreateOpening.parser(), message);
            Contribution peer = opening.getContribution();
            Commitment.verify(alice, commitment, opening.getSalt(), TwoPartyCheck.CREATE_OPENING, fields(peer));
            Point peerShare = verify(alice, peer, TwoPartyCheck.CREATE_CLIENT_PROOF);
            return Confirmation.server(suite, agree(sid, peerShare, peer, own), opening.getSetup());
        }
    }

    static ByteString[] fields(Contribution contribution) {
        return new ByteString[] {contribution.getPublicShare(), contribution.getProof(), contribution.getChainPart()};
    }

    private Contribution contribute(Purpose purpose) {
        Point publicShare = context.group().multiplyBase(secret);
        return Contribution.newBuilder()
                .setPublicShare(ByteString.copyFrom(publicShare.encode()))
                .setProof(FischlinProof.prove(purpose, secret, publicShare, context.random()))
                .setChainPart(ByteString.copyFrom(context.randomBytes(Share.CHAIN_CODE_BYTES)))
                .build();
    }

    private Point verify(Purpose purpose, Contribution peer, Check check) throws Abort {
        Decode.bytes(peer.getChainPart(), Share.CHAIN_CODE_BYTES);
        Point publicShare = Decode.point(context.group(), peer.getPublicShare());
        FischlinProof.verify(purpose, publicShare, peer.getProof(), check);
        return publicShare;
    }

    private Agreement agree(Transcript sid, Point peerShare, Contribution alice, Contribution bob) throws Abort {
        byte[] toss =
                sid.hash("cc").add(alice.getChainPart()).add(bob.getChainPart()).digest();
        Point publicKey = Decode.nonIdentity(peerShare.multiply(secret));
        return new Agreement(context, sid, secret, peerShare, publicKey, Arrays.copyOf(toss, Share.CHAIN_CODE_BYTES));
    }
}
