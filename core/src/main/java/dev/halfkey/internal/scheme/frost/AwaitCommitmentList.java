package dev.halfkey.internal.scheme.frost;

import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.protocol.MessageCheck;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.SignRequest;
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
    private final Ciphersuite suite;
    private final Roster roster;
    private final KeyShare share;
    private final Nonces nonces;
    private final SignRequest request;

    AwaitCommitmentList(Ciphersuite suite, Roster roster, KeyShare share, Nonces nonces, SignRequest request) {
        super(CLIENT);
        this.suite = suite;
        this.roster = roster;
        this.share = share;
        this.nonces = nonces;
        this.request = request;
    }

    @Override
    protected Step<Signed> advance(ByteString list) throws Abort {
        try {
            Signing signing = new Signing(suite, request.key(), request.input(), read(list));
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
        int length = Commitments.length(suite.group());
        MessageCheck.LENGTH.require(list.getPoints().size() == signers.size() * length);

        Commitments own = nonces.commitments();
        SortedMap<Integer, Commitments> commitments = new TreeMap<>();
        boolean listed = false;
        int offset = 0;
        for (int signer : signers.parties()) {
            ByteString encoded = list.getPoints().substring(offset, offset + length);
            boolean isOwn = signer == share.party() && encoded.equals(own.encoded());
            commitments.put(signer, isOwn ? own : Commitments.decode(suite.group(), encoded));
            listed |= isOwn;
            offset += length;
        }
        FrostCheck.FROST_OWN_COMMITMENT.require(listed);
        return commitments;
    }
}
