package dev.halfkey.internal.scheme.frost;

import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.protocol.MessageCheck;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.protocol.Ticket.Signed;
import dev.halfkey.internal.protocol.Turn;
import dev.halfkey.internal.scheme.threshold.KeyShare;
import dev.halfkey.internal.scheme.threshold.ThresholdSuite;
import dev.halfkey.internal.sharing.Committee;
import dev.halfkey.proto.frost.CommitmentList;
import dev.halfkey.proto.frost.SignatureShare;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.SortedMap;
import java.util.TreeMap;

/** A server's round two: RFC 9591, section 5.2. */
final class AwaitCommitmentList extends Turn<Signed> {
    private final Roster roster;
    private final KeyShare share;
    private final Nonces nonces;
    private final ByteString message;

    AwaitCommitmentList(Roster roster, KeyShare share, Nonces nonces, ByteString message) {
        super(CLIENT);
        this.roster = roster;
        this.share = share;
        this.nonces = nonces;
        this.message = message;
    }

    @Override
    protected Step<Signed> advance(ByteString list) throws Abort {
        try {
            Signing signing = new Signing(share.publicKey(), message, read(list));
            Scalar z = signing.share(share.party(), share.secret(), nonces);
            return finish(
                    SignatureShare.newBuilder()
                            .setZ(ByteString.copyFrom(z.encode()))
                            .build(),
                    Signed.INSTANCE);
        } finally {
            nonces.wipe();
        }
    }

    private SortedMap<Integer, Commitments> read(ByteString bytes) throws Abort {
        CommitmentList list = Decode.message(CommitmentList.parser(), bytes);
        Committee signers = Committee.decode(roster, list.getParties());
        FrostCheck.FROST_SIGNER_COUNT.require(signers.size() >= roster.signers());
        ThresholdSuite.checkClientSigns(roster, signers);
        MessageCheck.LENGTH.require(list.getPoints().size() == signers.size() * Commitments.LENGTH);

        Commitments own = nonces.commitments();
        SortedMap<Integer, Commitments> commitments = new TreeMap<>();
        boolean listed = false;
        int offset = 0;
        for (int signer : signers.parties()) {
            ByteString encoded = list.getPoints().substring(offset, offset + Commitments.LENGTH);
            boolean isOwn = signer == share.party() && encoded.equals(own.encoded());
            commitments.put(signer, isOwn ? own : Commitments.decode(encoded));
            listed |= isOwn;
            offset += Commitments.LENGTH;
        }
        FrostCheck.FROST_OWN_COMMITMENT.require(listed);
        return commitments;
    }
}
