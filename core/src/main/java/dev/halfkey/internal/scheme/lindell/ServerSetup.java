package dev.halfkey.internal.scheme.lindell;

import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.paillier.Ciphertext;
import dev.halfkey.internal.paillier.ModulusProof;
import dev.halfkey.internal.paillier.PaillierPrivateKey;
import dev.halfkey.internal.paillier.PdlProof;
import dev.halfkey.internal.paillier.RangeProof;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.protocol.Round;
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
import dev.halfkey.shaded.protobuf.ByteString;

/** The server's side of the key setup: it makes a Paillier key for this generation alone, and proves x_B encrypted. */
final class ServerSetup {
    private final Context context;
    private final Transcript sid;
    private final Scalar share;
    private final int bits;

    ServerSetup(Agreement agreement, int bits) {
        this.context = agreement.context();
        this.sid = agreement.sid();
        this.share = agreement.secret();
        this.bits = bits;
    }

    Round<ByteString> start() {
        return new AwaitStart();
    }

    private final class AwaitStart extends Turn<ByteString> {
        AwaitStart() {
            super(Round.CLIENT);
        }

        @Override
        protected Step<ByteString> advance(ByteString bytes) throws Abort {
            SetupStart message = Decode.message(SetupStart.parser(), bytes);
            ByteString challengeCommitment = Commitment.decode(context.group(), message.getChallengeCommitment());
            PaillierPrivateKey key = PaillierPrivateKey.generate(bits, context.random(), context.workers());
            RangeProof.Prover range = new RangeProof.Prover(key, share, context.random(), context.workers());
            return send(
                    SetupKey.newBuilder()
                            .setModulus(key.publicKey().encode())
                            .setEncryptedShare(range.statement().encode())
                            .setRoots(ModulusProof.prove(sid, key, context.random(), context.workers()))
                            .build(),
                    new AwaitQuery(key, range, challengeCommitment));
        }
    }

    final class AwaitQuery extends Turn<ByteString> {
        private final PaillierPrivateKey key;
        private final RangeProof.Prover range;
        private final ByteString challengeCommitment;

        AwaitQuery(PaillierPrivateKey key, RangeProof.Prover range, ByteString challengeCommitment) {
            super(Round.CLIENT);
            this.key = key;
            this.range = range;
            this.challengeCommitment = challengeCommitment;
        }

        @Override
        protected Step<ByteString> advance(ByteString bytes) throws Abort {
            SetupQuery message = Decode.message(SetupQuery.parser(), bytes);
            ByteString queryCommitment = Commitment.decode(context.group(), message.getQueryCommitment());
            Ciphertext query = key.publicKey().ciphertext(message.getQuery());
            PdlProof.Prover pdl = new PdlProof.Prover(key, share, query, context.random());
            Commitment point = Commitment.to(Labels.pdlPoint(sid), context.random(), pdl.point());
            // The pairs are sent only after the query has arrived. A query made from one would pass or fail with that
            // pair's secret order, and the order and the range answer together compare x_B with a number that the
            // client knows.
            return send(
                    SetupPairs.newBuilder()
                            .setPointCommitment(point.digest())
                            .setRangePairs(range.pairs())
                            .build(),
                    new AwaitOpenings(pdl, queryCommitment, point));
        }

        private final class AwaitOpenings extends Turn<ByteString> {
            private final PdlProof.Prover pdl;
            private final ByteString queryCommitment;
            private final Commitment point;

            AwaitOpenings(PdlProof.Prover pdl, ByteString queryCommitment, Commitment point) {
                super(Round.CLIENT);
                this.pdl = pdl;
                this.queryCommitment = queryCommitment;
                this.point = point;
            }

            @Override
            protected Step<ByteString> advance(ByteString bytes) throws Abort {
                SetupOpenings message = Decode.message(SetupOpenings.parser(), bytes);
                Commitment.verify(
                        Labels.rangeChallenge(sid),
                        challengeCommitment,
                        message.getChallengeSalt(),
                        LindellCheck.LINDELL_CHALLENGE_OPENING,
                        message.getChallenge());
                Commitment.verify(
                        Labels.pdlQuery(sid),
                        queryCommitment,
                        message.getQuerySalt(),
                        LindellCheck.LINDELL_QUERY_OPENING,
                        message.getFactor(),
                        message.getMask());
                pdl.check(message.getFactor(), message.getMask());
                return finish(
                        SetupAnswers.newBuilder()
                                .setPoint(pdl.point())
                                .setSalt(point.salt())
                                .setRangeAnswers(range.answer(message.getChallenge()))
                                .build(),
                        key.encode());
            }
        }
    }
}
