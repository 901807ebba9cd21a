package dev.halfkey.internal.scheme.damgard;

import dev.halfkey.internal.ecdsa.Ecdsa;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.relay.Blame;
import dev.halfkey.internal.relay.PeerRound;
import dev.halfkey.internal.relay.Peers;
import dev.halfkey.internal.sharing.Polynomial;
import dev.halfkey.proto.damgard.NonceShare;
import dev.halfkey.proto.damgard.PartialSignature;
import dev.halfkey.proto.damgard.ProductProof;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;

/** One of the 2t+1 signers. Its result is R, and its report to the client is s_i. */
final class Signer {
    private final Peers peers;
    private final Group group;
    private final Scalar x;
    private final SignRequest request;

    Signer(Peers peers, Scalar x, SignRequest request) {
        this.peers = peers;
        this.group = x.group();
        this.x = x;
        this.request = request;
    }

    /** Round 1: deals k, a, b, d and e. */
    Step<Point> deal(SecureRandom random) {
        List<Polynomial> polynomials =
                NonceSecrets.draw(peers.sid(), x, peers.committee().size() / 2, random);
        Step<Point> step = peers.toEach(
                party -> NonceSecrets.at(polynomials, party).handOver(),
                new AwaitDeals(NonceSecrets.at(polynomials, peers.self())));
        polynomials.forEach(Polynomial::wipe);
        return step;
    }

    private final class AwaitDeals extends PeerRound<Point> {
        private final NonceSecrets ownDeal;

        AwaitDeals(NonceSecrets ownDeal) {
            super(peers, Delivery.PRIVATE);
            this.ownDeal = ownDeal;
        }

        /** Round 2: sends R_i = k_i G and w_i = k_i a_i + b_i. */
        @Override
        protected Step<Point> advance(Map<Integer, ByteString> deals) throws Abort {
            NonceSecrets sum = ownDeal;
            for (Map.Entry<Integer, ByteString> deal : deals.entrySet()) {
                sum = sum.absorb(Blame.on(deal.getKey(), () -> NonceSecrets.decode(group, deal.getValue())));
            }
            OpenedNonce.Part own = new OpenedNonce.Part(
                    group.multiplyBase(sum.k()), sum.k().multiply(sum.a()).add(sum.b()));
            NonceShare message = NonceShare.newBuilder()
                    .setPoint(ByteString.copyFrom(own.point().encode()))
                    .setProduct(ByteString.copyFrom(own.product().encode()))
                    .build();
            return peers.toAll(message.toByteString(), new AwaitNonceShares(sum, own));
        }
    }

    private final class AwaitNonceShares extends PeerRound<Point> {
        private final NonceSecrets secrets;
        private final OpenedNonce.Part own;

        AwaitNonceShares(NonceSecrets secrets, OpenedNonce.Part own) {
            super(peers, Delivery.PUBLIC);
            this.secrets = secrets;
            this.own = own;
        }

        /** Round 3: sends W_i = a_i R, but only for an R that has passed its check. */
        @Override
        protected Step<Point> advance(Map<Integer, ByteString> messages) throws Abort {
            OpenedNonce opened;
            try {
                opened = new OpenedNonce(peers, messages, own);
            } catch (Abort abort) {
                secrets.wipe();
                throw abort;
            }
            Point proof = opened.nonce().multiply(secrets.a());
            ProductProof message = ProductProof.newBuilder()
                    .setPoint(ByteString.copyFrom(proof.encode()))
                    .build();
            return peers.toAll(message.toByteString(), new AwaitProductProofs(secrets, opened, proof));
        }
    }

    private final class AwaitProductProofs extends PeerRound<Point> {
        private final NonceSecrets secrets;
        private final OpenedNonce opened;
        private final Point own;

        AwaitProductProofs(NonceSecrets secrets, OpenedNonce opened, Point own) {
            super(peers, Delivery.PUBLIC);
            this.secrets = secrets;
            this.opened = opened;
            this.own = own;
        }

        /** Round 4: reports s_i = h_i (m + r x_i) + m d_i + e_i, where h_i = a_i / w. */
        @Override
        protected Step<Point> advance(Map<Integer, ByteString> messages) throws Abort {
            try {
                Scalar h =
                        secrets.a().multiply(opened.checkProduct(messages, own).invert());
                Scalar r = Ecdsa.r(opened.nonce());
                Scalar m = Ecdsa.m(request, r);
                Scalar s = h.multiply(m.add(r.multiply(x)))
                        .add(m.multiply(secrets.d()))
                        .add(secrets.e());
                h.wipe();
                PartialSignature report = PartialSignature.newBuilder()
                        .setS(ByteString.copyFrom(s.encode()))
                        .build();
                return Step.finish(Map.of(CLIENT, report.toByteString()), opened.nonce());
            } finally {
                secrets.wipe();
            }
        }
    }
}
