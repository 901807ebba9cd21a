package dev.halfkey.server.internal.signing;

import dev.halfkey.internal.algorithm.Ed25519Algorithm;
import dev.halfkey.internal.cometbft.ConsensusMessage;
import dev.halfkey.internal.cometbft.Position;
import dev.halfkey.internal.cometbft.VoteExtension;
import dev.halfkey.internal.cometbft.Watermarks;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.runtime.ClientSharings;
import dev.halfkey.server.internal.runtime.Refusal;
import dev.halfkey.server.internal.signing.ConnectionTickets.Grant;
import dev.halfkey.server.internal.store.Grants;
import dev.halfkey.server.internal.store.KeyId;
import dev.halfkey.server.internal.store.KeyWatermarks;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an Ed25519 key from signing two CometBFT votes or proposals for one height, round and step. It goes by the
 * message alone, so it does not matter which command, user or form of request brought that.
 */
final class DoubleSigning {
    private DoubleSigning() {}

    /**
     * Refuses a request that the key's watermarks forbid. Otherwise it returns them with the request counted, and the
     * caller must commit those before its share of the signature leaves.
     */
    static ByteString admit(Sql sql, SharingRow sharing, Grant grant, ReceivedRequest request) {
        ByteString watermarks = sharing.getControls().getWatermarks();
        if (grant.loaded().info().algorithm() != Ed25519Algorithm.INSTANCE) {
            return watermarks;
        }
        ByteString signBytes = request.input().value();
        Optional<ConsensusMessage> message = ConsensusMessage.parse(signBytes);
        if (message.isPresent()) {
            Watermarks marks = KeyWatermarks.decode(watermarks);
            requireNotDealt(sql, sharing, grant, marks.stored().getDealtGeneration());
            return admit(marks, grant.loaded().name(), message.get()).stored().toByteString();
        }
        if (!watermarks.isEmpty()) {
            VoteExtension.parse(signBytes)
                    .ifPresent(extension -> requireNotPassed(
                            KeyWatermarks.decode(watermarks).positions().get(extension.chainId()),
                            extension.position()));
        }
        return watermarks;
    }

    /**
     * A new roster knows the watermarks as they were at the dealing, and would not learn of a later vote. Each user
     * numbers its own generations, so the owner's decide for all.
     */
    private static void requireNotDealt(Sql sql, SharingRow sharing, Grant grant, long dealt) {
        if (dealt == 0) {
            return;
        }
        long generation = Grants.isOwners(sharing)
                ? grant.target().generation().getNumber()
                : ClientSharings.read(sql, KeyId.of(sharing), sharing.getOwner())
                        .newest();
        if (generation <= dealt) {
            throw new Refusal(
                    Code.BUSY,
                    "The key " + sharing.getName() + " is being reshared, and its old shares sign no more votes. If the"
                            + " resharing failed, its owner must apply a plan again or refresh the key.");
        }
    }

    private static Watermarks admit(Watermarks marks, String key, ConsensusMessage message) {
        Map<ByteString, Position> reached = marks.positions();
        Position mark = reached.get(message.chainId());
        if (mark == null && reached.size() >= Watermarks.MAX_CHAINS) {
            throw new Refusal(
                    Code.REFUSED,
                    "The key " + key + " is at the limit of " + Watermarks.MAX_CHAINS + " chains. The server's operator"
                            + " can remove one that has ended, with 'halfkey-server forget-chain'.");
        }
        requireNotPassed(mark, message.position());
        if (message.position().equals(mark) && !marks.isRepeat(message)) {
            throw new Refusal(
                    Code.REFUSED,
                    "The server has signed something else for " + mark + ". Check that only one signer runs, and that"
                            + " its state file is the latest.");
        }
        return marks.with(message);
    }

    private static void requireNotPassed(@Nullable Position mark, Position asked) {
        if (mark != null && asked.compareTo(mark) < 0) {
            throw new Refusal(
                    Code.REFUSED,
                    "The server has signed for " + mark + ", which is past " + asked + ". Let the node catch up, and"
                            + " check that only one signer runs.");
        }
    }
}
