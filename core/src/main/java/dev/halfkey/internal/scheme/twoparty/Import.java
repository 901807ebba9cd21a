package dev.halfkey.internal.scheme.twoparty;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.ClientShare;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.ServerShare;
import dev.halfkey.internal.protocol.Share;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.protocol.Turn;
import dev.halfkey.internal.zk.FischlinProof;
import dev.halfkey.internal.zk.Purpose;
import dev.halfkey.proto.twoparty.ImportNonce;
import dev.halfkey.proto.twoparty.ImportOpening;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Map;

/** One side of an import: the parties exchange nonces, and Alice sends Bob his share of a key that she has whole. */
final class Import {
    private static final String OPERATION = "import";

    private final TwoPartySuite suite;
    private final Context context;
    private final Group group;

    Import(TwoPartySuite suite, Context context) {
        this.suite = suite;
        this.context = context;
        this.group = context.group();
    }

    Step<ClientShare> client(Scalar privateKey, byte[] chainCode) {
        if (privateKey.isZero() || chainCode.length != Share.CHAIN_CODE_BYTES) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "The key is zero or its chain code is not " + Share.CHAIN_CODE_BYTES
                            + " bytes long. Check the key that you are importing.");
        }
        Handshake handshake = Handshake.open(context, OPERATION, null);
        ImportNonce start = ImportNonce.newBuilder().setNonce(handshake.nonce()).build();
        return Step.send(Map.of(Roster.BOB, start.toByteString()), new AwaitReply(handshake, privateKey, chainCode));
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
            ImportNonce start = Decode.message(ImportNonce.parser(), message);
            Handshake handshake = Handshake.join(context, OPERATION, null, start.getNonce());
            ByteString nonce = Handshake.secondNonce(context);
            return send(ImportNonce.newBuilder().setNonce(nonce).build(), new AwaitOpening(handshake.sid(nonce, null)));
        }
    }

    private final class AwaitReply extends Turn<ClientShare> {
        private final Handshake handshake;
        private final Scalar privateKey;
        private final byte[] chainCode;

        AwaitReply(Handshake handshake, Scalar privateKey, byte[] chainCode) {
            super(Roster.BOB);
            this.handshake = handshake;
            this.privateKey = privateKey;
            this.chainCode = chainCode;
        }

        @Override
        protected Step<ClientShare> advance(ByteString message) throws Abort {
            Transcript sid =
                    handshake.sid(Decode.message(ImportNonce.parser(), message).getNonce(), null);
            Scalar serverShare = group.randomScalar(context.random());
            Scalar kept = privateKey.multiply(serverShare.invert());
            Point publicShare = group.multiplyBase(kept);
            Point publicKey = group.multiplyBase(privateKey);
            Agreement agreement =
                    new Agreement(context, sid, kept, group.multiplyBase(serverShare), publicKey, chainCode);
            Step<ClientShare> step = Confirmation.client(
                    suite,
                    agreement,
                    setup -> ImportOpening.newBuilder()
                            .setSetup(setup)
                            .setServerShare(ByteString.copyFrom(serverShare.encode()))
                            .setPublicShare(ByteString.copyFrom(publicShare.encode()))
                            .setProof(FischlinProof.prove(purpose(sid), kept, publicShare, context.random()))
                            .setPublicKey(ByteString.copyFrom(publicKey.encode()))
                            .setChainCode(ByteString.copyFrom(chainCode))
                            .build());
            serverShare.wipe();
            return step;
        }
    }

    private final class AwaitOpening extends Turn<ServerShare> {
        private final Transcript sid;

        AwaitOpening(Transcript sid) {
            super(Round.CLIENT);
            this.sid = sid;
        }

        @Override
        protected Step<ServerShare> advance(ByteString message) throws Abort {
            ImportOpening opening = Decode.message(ImportOpening.parser(), message);
            Scalar secret = Decode.scalar(group, opening.getServerShare());
            Point peerShare = Decode.point(group, opening.getPublicShare());
            Point publicKey = Decode.point(group, opening.getPublicKey());
            byte[] chainCode = Decode.bytes(opening.getChainCode(), Share.CHAIN_CODE_BYTES);
            FischlinProof.verify(purpose(sid), peerShare, opening.getProof(), TwoPartyCheck.IMPORT_PROOF);
            // Q is not the identity, so this also refuses a share of zero.
            TwoPartyCheck.IMPORT_PUBLIC_KEY.require(peerShare.multiply(secret).equals(publicKey));
            Agreement agreement = new Agreement(context, sid, secret, peerShare, publicKey, chainCode);
            return Confirmation.server(suite, agreement, opening.getSetup());
        }
    }

    private static Purpose purpose(Transcript sid) {
        return new Purpose(sid, Roster.ALICE, Creation.LABEL);
    }
}
