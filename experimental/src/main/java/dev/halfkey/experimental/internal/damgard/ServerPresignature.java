package dev.halfkey.experimental.internal.damgard;

import dev.halfkey.internal.ecdsa.Ecdsa;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.BatchItems;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.MessageCheck;
import dev.halfkey.internal.protocol.Presigning;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.protocol.Ticket;
import dev.halfkey.internal.protocol.Turn;
import dev.halfkey.internal.scheme.damgard.DamgardCheck;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;

/** A server votes for the one request, and answers it once it has seen 2t+1 votes for the same. */
final class ServerPresignature implements Presigning.OnServer {
    private final Context context;
    private final SingleUse unused;

    ServerPresignature(Context context, Presignature presignature) {
        this.context = context;
        this.unused = new SingleUse(presignature);
    }

    @Override
    public Round<Ticket.Signed> redeem(SignRequest request) throws Abort {
        DamgardCheck.DAMGARD_DIGEST_NONZERO.require(!Ecdsa.z(request).isZero());
        Presignature taken = unused.take();
        return new Turn<Ticket.Signed>(Round.CLIENT) {
            @Override
            protected Step<Ticket.Signed> advance(ByteString nothing) throws Abort {
                MessageCheck.LENGTH.require(nothing.isEmpty());
                Ballot ballot = new Ballot(context, taken, request);
                ByteString vote = Objects.requireNonNull(ballot.votes().get(context.self()));
                return Step.send(Map.of(CLIENT, vote), new AwaitVotes(taken, ballot));
            }
        };
    }

    @Override
    public void wipe() {
        unused.wipe();
    }

    private final class AwaitVotes extends Turn<Ticket.Signed> {
        private final Presignature taken;
        private final Ballot ballot;

        AwaitVotes(Presignature taken, Ballot ballot) {
            super(CLIENT);
            this.taken = taken;
            this.ballot = ballot;
        }

        @Override
        public boolean followsConsent() {
            return true;
        }

        @Override
        protected Step<Ticket.Signed> advance(ByteString message) throws Abort {
            try {
                NavigableMap<Integer, ByteString> votes = BatchItems.decode(message);
                PresignCheck.PRESIGN_VOTERS.require(
                        votes.size() == context.roster().signers()
                                && taken.peers().committee().parties().containsAll(votes.keySet()));
                for (Map.Entry<Integer, ByteString> vote : votes.entrySet()) {
                    if (!vote.getValue().equals(ballot.votes().get(vote.getKey()))) {
                        ballot.count(vote.getKey(), vote.getValue());
                    }
                }
                Scalar share = taken.share(ballot.challenge(votes.keySet()));
                return Step.finish(Map.of(CLIENT, ByteString.copyFrom(share.encode())), Ticket.Signed.INSTANCE);
            } finally {
                taken.wipe();
            }
        }
    }
}
