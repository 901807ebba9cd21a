package dev.halfkey.internal;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.internal.codec.CheckedText;
import dev.halfkey.internal.codec.Wire;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.plan.Plan;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.Share;
import dev.halfkey.internal.recovery.RecoveryPublicKey;
import dev.halfkey.internal.scheme.threshold.ThresholdSuite;
import dev.halfkey.proto.reshare.EncodedPlan;
import dev.halfkey.proto.reshare.PublicRecord;
import dev.halfkey.proto.reshare.Requester;
import dev.halfkey.proto.wire.Generation;
import dev.halfkey.proto.wire.KeyRef;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.InvalidProtocolBufferException;
import java.util.List;

/** Reads and writes plans, and refuses with the reason any plan that no party could carry out. */
public final class Plans {
    /** The longest text that is read. The largest plan takes about a third of it. */
    public static final int MAX_LENGTH = 1 << 16;

    private static final int MAX_ABANDONED = 16;
    private static final CheckedText TEXT = new CheckedText("hkplan1_");

    private Plans() {}

    /** Returns the text of a plan's file, in lines that mail will not break. */
    public static String write(Plan plan) {
        return TEXT.encode(plan.encode()).replaceAll(".{1,64}", "$0\n");
    }

    /** Reads the text of a plan's file. */
    public static Plan read(String text) {
        if (text.length() > MAX_LENGTH) {
            throw malformed("is over the limit of 64 KiB");
        }
        return decode(TEXT.decode(text, Plans::malformed));
    }

    /** Reads the text of a plan, which must be for the key of this name. */
    public static Plan read(String name, String text) {
        Plan plan = read(text);
        if (!plan.name().equals(name)) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "The plan is for key '" + plan.name() + "', not '" + name + "'. Check the name and the file.");
        }
        return plan;
    }

    /** Reads what {@link Plan#encode} wrote. */
    public static Plan decode(ByteString bytes) {
        if (bytes.size() > MAX_LENGTH) {
            throw malformed("is over the limit of 64 KiB");
        }
        EncodedPlan fields;
        try {
            fields = EncodedPlan.parseFrom(bytes);
        } catch (InvalidProtocolBufferException e) {
            throw malformed("is damaged");
        }
        // Each message is copied field by field, so that the comparison below finds any field that is not known here.
        Plan plan = new Plan(
                fields.getKeyId(),
                fields.getName(),
                fields.getImported(),
                Suites.read(fields.getParent()),
                copy(fields.getParentGeneration()),
                copy(fields.getParentRecord()),
                fields.getDealersList(),
                fields.getLostList(),
                fields.getAbandonedList().stream().map(Plans::copy).toList(),
                Suites.read(fields.getChild()),
                fields.getNumber(),
                fields.getRequestersList().stream().map(Plans::copy).toList(),
                fields.getRecoveryKey(),
                fields.getExpiresMillis());
        // Nobody may approve what they cannot be shown.
        require(plan.encode().equals(bytes), "The plan has fields that this release does not know. Upgrade Halfkey.");
        checkChange(plan.parent(), plan.child());
        checkFields(plan);
        checkParties(plan);
        return plan;
    }

    /** Tells whether a sharing has the multiplicative shares of a two-party scheme. */
    public static boolean isTwoParty(KeyInfo sharing) {
        return !(sharing.suite() instanceof ThresholdSuite);
    }

    /** Refuses a new sharing that cannot be made from an old one. */
    public static void checkChange(KeyInfo parent, KeyInfo child) {
        require(
                !isTwoParty(child),
                "Resharing makes threshold keys only, and " + child.suite().scheme() + " is not.");
        // One key must never sign by two algorithms, since no proof covers that.
        require(
                child.curve() == parent.curve()
                        && child.algorithm().name().equals(parent.algorithm().name()),
                "Resharing cannot change a key's curve or signature algorithm.");
        Roster old = parent.roster();
        Roster next = child.roster();
        // Any two parties to the conversion learn the key between them, so it can give no higher threshold.
        require(
                !isTwoParty(parent)
                        || (next.size() == 3
                                && next.signers() == 2
                                && next.parties().containsAll(old.parties())),
                "A two-party key can only become 2-of-3, with the client, its server and one more server."
                        + " Do that first, and then reshare it again.");
        for (Pin party : next.parties()) {
            require(
                    !old.parties().contains(party) || isClient(old, party) == isClient(next, party),
                    "The plan turns the client into a server, or a server into the client.");
        }
    }

    private static void checkFields(Plan plan) {
        PublicRecord record = plan.parentRecord();
        byte[] publicKey = record.getPublicKey().toByteArray();
        boolean wellFormed = plan.keyId().size() == KeyInfo.ID_BYTES
                && Wire.isName(plan.name())
                && isWhole(plan.parentGeneration())
                && publicKey.length == plan.parent().group().pointLength()
                && plan.parent().group().decodePoint(publicKey, 0).isPresent()
                && record.getChainCode().size() == Share.CHAIN_CODE_BYTES
                && plan.abandoned().size() <= MAX_ABANDONED
                && plan.abandoned().stream()
                        .allMatch(ref -> ref.getKeyId().size() == KeyInfo.ID_BYTES && isWhole(ref.getGeneration()))
                && (plan.recoveryKey().isEmpty() || plan.recoveryKey().size() == RecoveryPublicKey.BYTES)
                && plan.expiresMillis() > 0;
        if (!wellFormed) {
            throw malformed("is damaged");
        }
        require(
                !plan.child().id().equals(plan.parent().id())
                        && !plan.child().id().equals(plan.keyId())
                        && plan.number() > plan.parentGeneration().getNumber(),
                "The plan's new sharing needs a new id, and a higher generation than its parent's.");
    }

    private static void checkParties(Plan plan) {
        Roster old = plan.parent().roster();
        int needed = plan.parent().suite().sharesToRecover(old);
        require(
                plan.dealers().size() == needed && areIndices(plan.dealers(), old),
                "The plan must name exactly " + needed + " of the key's parties as dealers.");
        List<Pin> present = plan.participants();
        require(
                present.size() <= Roster.MAX_PARTIES,
                "At most " + Roster.MAX_PARTIES + " parties can take part, counting the dealers that leave."
                        + " Reshare in two steps.");
        require(
                areIndices(plan.lost(), old)
                        && plan.lost().stream().map(old.parties()::get).noneMatch(present::contains),
                "The plan counts a party as lost that deals or stays.");
        List<ByteString> servers = plan.dealerPins().stream()
                .filter(dealer -> !isClient(old, dealer))
                .map(Pin::bytes)
                .toList();
        require(
                plan.requesters().stream().map(Requester::getServerPin).toList().equals(servers)
                        && plan.requesters().stream()
                                .allMatch(each -> Wire.isName(each.getName())
                                        && each.getPin().size() == Pin.LENGTH),
                "The plan must name its client once for each server that deals.");
    }

    private static boolean isClient(Roster roster, Pin party) {
        return roster.clientHoldsShare() && roster.parties().get(0).equals(party);
    }

    private static boolean areIndices(List<Integer> indices, Roster roster) {
        return indices.equals(indices.stream()
                .filter(index -> index >= 0 && index < roster.size())
                .distinct()
                .sorted()
                .toList());
    }

    private static boolean isWhole(Generation generation) {
        return generation.getId().size() == KeyInfo.ID_BYTES && generation.getNumber() > 0;
    }

    private static Generation copy(Generation from) {
        return Generation.newBuilder()
                .setNumber(from.getNumber())
                .setId(from.getId())
                .build();
    }

    private static KeyRef copy(KeyRef from) {
        return KeyRef.newBuilder()
                .setKeyId(from.getKeyId())
                .setGeneration(copy(from.getGeneration()))
                .build();
    }

    private static PublicRecord copy(PublicRecord from) {
        return PublicRecord.newBuilder()
                .setPublicKey(from.getPublicKey())
                .setChainCode(from.getChainCode())
                .setStatement(from.getStatement())
                .setPublicShares(from.getPublicShares())
                .build();
    }

    private static Requester copy(Requester from) {
        return Requester.newBuilder()
                .setServerPin(from.getServerPin())
                .setName(from.getName())
                .setPin(from.getPin())
                .build();
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new SigningException(ErrorCode.BAD_INPUT, otherwise);
        }
    }

    private static SigningException malformed(String fault) {
        return new SigningException(
                ErrorCode.BAD_INPUT, "The plan " + fault + ". Get the whole file again from the key's owner.");
    }
}
