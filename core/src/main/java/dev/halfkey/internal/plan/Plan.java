package dev.halfkey.internal.plan;

import dev.halfkey.Hash;
import dev.halfkey.internal.hash.Fields;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.proto.reshare.EncodedPlan;
import dev.halfkey.proto.reshare.PublicRecord;
import dev.halfkey.proto.reshare.Requester;
import dev.halfkey.proto.wire.Generation;
import dev.halfkey.proto.wire.KeyRef;
import dev.halfkey.shaded.protobuf.ByteString;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a resharing will do: make a new sharing of a key from one generation of an old one, its parent. A plan fixes the
 * new sharing's id and the number of its first generation. Each attempt draws its own generation id, so that a failed
 * one can be fenced and the same approvals serve the next.
 *
 * @param keyId the id of the key's first sharing
 * @param name what the client calls the key
 * @param parentGeneration an {@link #alias}
 * @param dealers indices on the parent's roster, ascending
 * @param lost the same for the parties that are left out and did not answer
 * @param abandoned aliases of pending generations that cannot be settled, because one of their servers is lost
 * @param number the number of the new generation
 * @param requesters the client, as each server that deals knows it
 * @param recoveryKey the client's public recovery key in the new sharing, or empty
 */
public record Plan(
        ByteString keyId,
        String name,
        boolean imported,
        KeyInfo parent,
        Generation parentGeneration,
        PublicRecord parentRecord,
        List<Integer> dealers,
        List<Integer> lost,
        List<KeyRef> abandoned,
        KeyInfo child,
        long number,
        List<Requester> requesters,
        ByteString recoveryKey,
        long expiresMillis) {
    /** How long a plan can be started. */
    public static final Duration LIFE = Duration.ofDays(7);

    private static final ByteString ALIAS_LABEL = ByteString.copyFromUtf8("halfkey generation alias 1");

    /** Copies the lists. */
    public Plan {
        dealers = List.copyOf(dealers);
        lost = List.copyOf(lost);
        abandoned = List.copyOf(abandoned);
        requesters = List.copyOf(requesters);
    }

    /**
     * Returns a name for a generation that does not give away its id. Knowing the id is what shows a server that a
     * client holds a share, so neither a plan nor a server's report may contain it.
     */
    public static Generation alias(Generation generation) {
        byte[] hash = Hash.SHA256
                .newDigest()
                .digest(ALIAS_LABEL.concat(generation.getId()).toByteArray());
        return Generation.newBuilder()
                .setNumber(generation.getNumber())
                .setId(ByteString.copyFrom(hash, 0, KeyInfo.ID_BYTES))
                .build();
    }

    /** Returns a reference with the alias of its generation. */
    public static KeyRef alias(KeyRef ref) {
        return KeyRef.newBuilder()
                .setKeyId(ref.getKeyId())
                .setGeneration(alias(ref.getGeneration()))
                .build();
    }

    /** Tells whether a generation, given by its true id, is the parent. */
    public boolean isParent(KeyRef ref) {
        return ref.getKeyId().equals(parent.id()) && alias(ref.getGeneration()).equals(parentGeneration);
    }

    /** Tells whether a generation, given by its true id, is abandoned. */
    public boolean abandons(KeyRef ref) {
        return abandoned.contains(alias(ref));
    }

    /** Returns the generation that one attempt makes. */
    public Generation generation(ByteString id) {
        return Generation.newBuilder().setNumber(number).setId(id).build();
    }

    /** Returns the dealers' identities, in the order of the parent's roster. */
    public List<Pin> dealerPins() {
        return dealers.stream().map(parent.roster().parties()::get).toList();
    }

    /** Returns who takes part in the run, by relay index: the new roster, and then the dealers that leave. */
    public List<Pin> participants() {
        return Stream.concat(child.roster().parties().stream(), dealerPins().stream())
                .distinct()
                .toList();
    }

    /** Returns the client that may ask a server to deal, or nothing if that server is no dealer. */
    public Optional<Requester> requesterAt(Pin server) {
        return requesters.stream()
                .filter(requester -> requester.getServerPin().equals(server.bytes()))
                .findFirst();
    }

    /** Tells whether it is too late to start the run. A run that has ended can be finished at any time. */
    public boolean isExpired(long nowMillis) {
        return nowMillis >= expiresMillis;
    }

    /** Returns 32 bytes that cover every field. Approvals and the run are bound to them. */
    public ByteString hash() {
        Fields fields = Fields.tagged(parent.group(), "plan")
                .add(keyId)
                .add(name)
                .add(imported ? 1 : 0)
                .addLong(parentGeneration.getNumber())
                .add(parentGeneration.getId())
                .add(parentRecord.getPublicKey())
                .add(parentRecord.getChainCode())
                .add(parentRecord.getStatement())
                .add(parentRecord.getPublicShares())
                .addLong(number)
                .addLong(expiresMillis);
        for (KeyInfo sharing : List.of(parent, child)) {
            fields.add(sharing.id())
                    .add(sharing.suite().id())
                    .add(sharing.curve().name())
                    .add(sharing.roster().encode())
                    .add(sharing.roster().clientHoldsShare() ? 1 : 0)
                    .add(sharing.roster().signers());
        }
        for (List<?> list : List.of(dealers, lost, abandoned, requesters)) {
            fields.add(list.size());
        }
        dealers.forEach(fields::add);
        lost.forEach(fields::add);
        abandoned.forEach(ref -> fields.add(ref.getKeyId())
                .addLong(ref.getGeneration().getNumber())
                .add(ref.getGeneration().getId()));
        requesters.forEach(
                each -> fields.add(each.getServerPin()).add(each.getName()).add(each.getPin()));
        fields.add(recoveryKey);
        return ByteString.copyFrom(Hash.SHA256.newDigest().digest(fields.preimage()));
    }

    /** Returns the hash in hex, which the user and the operators compare. */
    public String fingerprint() {
        return HexFormat.of().formatHex(hash().toByteArray());
    }

    /** Returns the form that is sent and stored. */
    public ByteString encode() {
        return EncodedPlan.newBuilder()
                .setKeyId(keyId)
                .setName(name)
                .setImported(imported)
                .setParent(parent.describe())
                .setParentGeneration(parentGeneration)
                .setParentRecord(parentRecord)
                .addAllDealers(dealers)
                .addAllLost(lost)
                .addAllAbandoned(abandoned)
                .setChild(child.describe())
                .setNumber(number)
                .addAllRequesters(requesters)
                .setRecoveryKey(recoveryKey)
                .setExpiresMillis(expiresMillis)
                .build()
                .toByteString();
    }
}
