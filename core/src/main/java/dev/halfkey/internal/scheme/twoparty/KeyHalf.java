package dev.halfkey.internal.scheme.twoparty;

import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.protocol.Share;
import dev.halfkey.proto.twoparty.StoredHalf;
import dev.halfkey.shaded.protobuf.ByteString;

/**
 * All that one side keeps of one generation.
 *
 * @param party {@code Roster.ALICE} or {@code Roster.BOB}
 * @param secret this side's share, x_A or x_B
 * @param peerShare the other side's public share
 * @param confirmation Alice's confirmation, which she sends and Bob expects
 * @param setup this side's result of the {@link KeySetup}, which may be secret
 */
public record KeyHalf(
        int party,
        Scalar secret,
        Point peerShare,
        Point publicKey,
        ByteString chainCode,
        ByteString confirmation,
        ByteString setup) {

    static KeyHalf decode(Group group, int party, byte[] encoded) throws Abort {
        StoredHalf stored = Decode.message(StoredHalf.parser(), ByteString.copyFrom(encoded));
        Scalar secret = Decode.scalar(group, stored.getSecret());
        Point peerShare = Decode.point(group, stored.getPeerShare());
        Point publicKey = Decode.point(group, stored.getPublicKey());
        ByteString chainCode = ByteString.copyFrom(Decode.bytes(stored.getChainCode(), Share.CHAIN_CODE_BYTES));
        // Signing with a wrong share would look like cheating to the peer, and could lock the key.
        TwoPartyCheck.STORED_HALF.require(
                stored.getParty() == party && peerShare.multiply(secret).equals(publicKey));
        return new KeyHalf(party, secret, peerShare, publicKey, chainCode, stored.getConfirmation(), stored.getSetup());
    }

    byte[] encode() {
        return StoredHalf.newBuilder()
                .setParty(party)
                .setSecret(ByteString.copyFrom(secret.encode()))
                .setPeerShare(ByteString.copyFrom(peerShare.encode()))
                .setPublicKey(ByteString.copyFrom(publicKey.encode()))
                .setChainCode(chainCode)
                .setConfirmation(confirmation)
                .setSetup(setup)
                .build()
                .toByteArray();
    }

    @Override
    public String toString() {
        return "KeyHalf[party " + party + "]";
    }
}
