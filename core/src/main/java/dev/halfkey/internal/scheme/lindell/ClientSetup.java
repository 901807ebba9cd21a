package dev.halfkey.internal.scheme.lindell;

import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.paillier.AffineMap;
import dev.halfkey.internal.paillier.Ciphertext;
import dev.halfkey.internal.paillier.FixedWidth;
import dev.halfkey.internal.paillier.ModulusProof;
import dev.halfkey.internal.paillier.PaillierPublicKey;
import dev.halfkey.internal.paillier.PdlProof;
import dev.halfkey.internal.paillier.RangeProof;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.protocol.Turn;
import dev.halfkey.internal.scheme.twoparty.Agreement;
import dev.halfkey.internal.zk.Commitment;
import dev.halfkey.proto.lindell.SetupAnswers;
import dev.halfkey.proto.lindell.SetupKey;
import dev.halfkey.proto.lindell.SetupOpenings;
import dev.halfkey.proto.lindell.SetupPairs;
import dev.halfkey.proto.lindell.SetupQuery;
import dev.halfkey.proto.lindell.SetupStart;
import dev.halfkey.proto.lindell.StoredClientKey;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Map;

/** The client's side of the key setup: it receives N and the encrypted x_B, and verifies all three proofs. */
final class ClientSetup {
    private final Context context;
    private final Group group;
    private final Transcript sid;
    private final Point serverShare;
    private final int bits;
    private final ByteString challenge;
    private final Commitment challengeCommitment;

    ClientSetup(Agreement agreement, int bits) {
        this.context = agreement.context();
        this.group = context.group();
        this.sid = agreement.sid();
        this.serverShare = agreement.peerShare();
        this.bits = bits;
        this.challenge = ByteString.copyFrom(context.randomBytes(RangeProof.CHALLENGE_BYTES));
        this.challengeCommitment = Commitment.to(Labels.rangeChallenge(sid), context.random(), challenge);
    }

    Step<ByteString> start() {
        SetupStart start = SetupStart.newBuilder()
                .setChallengeCommitment(challengeCommitment.digest())
                .build();
        return Step.send(Map.of(Roster.BOB, start.toByteString()), new AwaitKey());
    }

    /** Adds q to the encrypted share. It is proved only to exceed -q, and a negative plaintext would wrap around N. */
    static Ciphertext shift(Group group, PaillierPublicKey key, Ciphertext encryptedShare) {
        return key.add(encryptedShare, FixedWidth.order(group));
    }

    private final class AwaitKey extends Turn<ByteString> {
        AwaitKey() {
            super(Roster.BOB);
        }

        @Override
        protected Step<ByteString> advance(ByteString bytes) throws Abort {
            SetupKey message = Decode.message(SetupKey.parser(), bytes);
            PaillierPublicKey key = PaillierPublicKey.decode(message.getModulus(), bits);
            ModulusProof.verify(sid, key, message.getRoots());
            Ciphertext encryptedShare = key.ciphertext(message.getEncryptedShare());

            Ciphertext shifted = shift(group, key, encryptedShare);
            PdlProof.Verifier pdl =
                    new PdlProof.Verifier(group, new AffineMap(key, shifted, group.scalarLength()), context.random());
            Commitment query = Commitment.to(Labels.pdlQuery(sid), context.random(), pdl.factor(), pdl.mask());
            return send(
                    SetupQuery.newBuilder()
                            .setQuery(pdl.query().encode())
                            .setQueryCommitment(query.digest())
                            .build(),
                    new AwaitPairs(key, encryptedShare, pdl, query));
        }
    }

    final class AwaitPairs extends Turn<ByteString> {
        private final PaillierPublicKey key;
        private final Ciphertext encryptedShare;
        private final PdlProof.Verifier pdl;
        private final Commitment query;

        AwaitPairs(PaillierPublicKey key, Ciphertext encryptedShare, PdlProof.Verifier pdl, Commitment query) {
            super(Roster.BOB);
            this.key = key;
            this.encryptedShare = encryptedShare;
            this.pdl = pdl;
            this.query = query;
        }

        @Override
        protected Step<ByteString> advance(ByteString bytes) throws Abort {
            SetupPairs message = Decode.message(SetupPairs.parser(), bytes);
            ByteString pointCommitment = Commitment.decode(group, message.getPointCommitment());
            RangeProof.Verifier range = new RangeProof.Verifier(group, key, encryptedShare, message.getRangePairs());
            StoredClientKey result = StoredClientKey.newBuilder()
                    .setModulus(key.encode())
                    .setShiftedShare(shift(group, key, encryptedShare).encode())
                    .build();
            return send(
                    SetupOpenings.newBuilder()
                            .setChallenge(challenge)
                            .setChallengeSalt(challengeCommitment.salt())
                            .setFactor(pdl.factor())
                            .setMask(pdl.mask())
                            .setQuerySalt(query.salt())
                            .build(),
                    new AwaitAnswers(range, pdl, pointCommitment, result));
        }
    }

    private final class AwaitAnswers extends Turn<ByteString> {
        private final RangeProof.Verifier range;
        private final PdlProof.Verifier pdl;
        private final ByteString pointCommitment;
        private final StoredClientKey result;

        AwaitAnswers(
                RangeProof.Verifier range, PdlProof.Verifier pdl, ByteString pointCommitment, StoredClientKey result) {
            super(Roster.BOB);
            this.range = range;
            this.pdl = pdl;
            this.pointCommitment = pointCommitment;
            this.result = result;
        }

        @Override
        protected Step<ByteString> advance(ByteString bytes) throws Abort {
            SetupAnswers message = Decode.message(SetupAnswers.parser(), bytes);
            Commitment.verify(
                    Labels.pdlPoint(sid),
                    pointCommitment,
                    message.getSalt(),
                    LindellCheck.LINDELL_POINT_OPENING,
                    message.getPoint());
            pdl.verify(serverShare, message.getPoint());
            range.verify(challenge, message.getRangeAnswers(), context.workers());
            return Step.finish(result.toByteString());
        }
    }
}
