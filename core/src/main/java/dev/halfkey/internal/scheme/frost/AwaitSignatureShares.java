package dev.halfkey.internal.scheme.frost;

import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.protocol.RawSignature;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.relay.Blame;
import dev.halfkey.internal.scheme.threshold.KeyShare;
import dev.halfkey.internal.sharing.Committee;
import dev.halfkey.proto.frost.CommitmentList;
import dev.halfkey.proto.frost.NonceCommitment;
import dev.halfkey.proto.frost.SignatureShare;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** The coordinator: RFC 9591, section 5.3. */
final class AwaitSignatureShares extends Round<RawSignature> {
    private final KeyShare share;
    private final Signing signing;

    /** The client's own z_i, or zero if it holds no share. */
    private final Scalar ownShare;

    private AwaitSignatureShares(Set<Integer> servers, KeyShare share, Signing signing, Scalar ownShare) {
        super(servers);
        this.share = share;
        this.signing = signing;
        this.ownShare = ownShare;
    }

    /** Lists the commitments of the servers, and the client's own if it holds a share. */
    static Step<RawSignature> start(
            Ciphersuite suite,
            KeyShare share,
            SignRequest request,
            Map<Integer, ByteString> tickets,
            SecureRandom random)
            throws Abort {
        SortedMap<Integer, Commitments> list = new TreeMap<>();
        for (Map.Entry<Integer, ByteString> ticket : tickets.entrySet()) {
            list.put(ticket.getKey(), Blame.on(ticket.getKey(), () -> readTicket(suite.group(), ticket.getValue())));
        }
        Nonces nonces = share.party() == CLIENT ? null : Nonces.draw(suite, share.secret(), random);
        if (nonces != null) {
            list.put(share.party(), nonces.commitments());
        }
        Signing signing = new Signing(suite, request.key(), request.input(), list);
        Scalar ownShare = suite.group().zero();
        if (nonces != null) {
            ownShare = signing.share(share.party(), share.secret(), nonces);
            nonces.wipe();
        }

        ByteString encoded = CommitmentList.newBuilder()
                .setParties(Committee.of(list.keySet()).encode())
                .setPoints(ByteString.copyFrom(
                        list.values().stream().map(Commitments::encoded).toList()))
                .build()
                .toByteString();
        Map<Integer, ByteString> messages = new HashMap<>();
        tickets.keySet().forEach(server -> messages.put(server, encoded));
        return Step.send(messages, new AwaitSignatureShares(tickets.keySet(), share, signing, ownShare));
    }

    @Override
    protected Step<RawSignature> advance(Map<Integer, ByteString> replies) throws Abort {
        SortedMap<Integer, Scalar> shares = new TreeMap<>();
        for (Map.Entry<Integer, ByteString> reply : replies.entrySet()) {
            shares.put(reply.getKey(), Blame.on(reply.getKey(), () -> readShare(reply.getValue())));
        }
        Scalar z = shares.values().stream().reduce(ownShare, Scalar::add);
        boolean valid = signing.verifies(share.publicKeyTable(), z);
        if (!valid) {
            // Without this, a server could spoil every signature that it takes part in and never be left out.
            for (Map.Entry<Integer, Scalar> sent : shares.entrySet()) {
                int server = sent.getKey();
                FrostCheck.FROST_SIGNATURE_SHARE.require(
                        signing.verifiesShare(server, share.commitment().at(server), sent.getValue()), server);
            }
        }
        FrostCheck.FROST_SIGNATURE.require(valid);
        return Step.finish(new RawSignature(signing.encode(z), 0));
    }

    private static Commitments readTicket(Group group, ByteString ticket) throws Abort {
        return Commitments.decode(
                group, Decode.message(NonceCommitment.parser(), ticket).getPoints());
    }

    private Scalar readShare(ByteString reply) throws Abort {
        return Decode.scalar(
                ownShare.group(), Decode.message(SignatureShare.parser(), reply).getZ());
    }
}
