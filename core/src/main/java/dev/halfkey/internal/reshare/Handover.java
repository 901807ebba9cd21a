package dev.halfkey.internal.reshare;

import dev.halfkey.internal.hash.Fields;
import dev.halfkey.internal.identity.Identity;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.identity.Replacements;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.plan.Plan;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Check;
import dev.halfkey.internal.protocol.MessageCheck;
import dev.halfkey.internal.protocol.Share;
import dev.halfkey.internal.scheme.threshold.KeyShare;
import dev.halfkey.internal.scheme.threshold.RedealingTerms;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The signatures that let an old holder erase its share, whether or not it took part in the run. */
public final class Handover {
    private static final int SIGNATURE_BYTES = 64;

    private Handover() {}

    /** Returns a party's word that it has committed a new share. It must be durable first. */
    public static ByteString committed(Share share, Identity identity) {
        return identity.sign(committed(share.publicKey().group(), ((KeyShare) share).statement()));
    }

    /**
     * Checks that the dealers ran a plan and that every new party has committed the result. The caller has compared
     * the plan's parent sharing with its own.
     *
     * @param evidence the hash of the run, and then each dealer's signature
     * @param committed what {@link #committed} gave each party of the new roster, in order
     */
    public static void check(Plan plan, Replacements replacements, ByteString evidence, ByteString committed)
            throws Abort {
        checkSigned(plan, pin -> Stream.of(replacements.current(pin)), evidence, committed);
    }

    /**
     * Does the same, and also accepts what a server signed before its identity was replaced. The thief of that identity
     * can sign too, so this is only for a party that has itself committed the plan's new sharing, and keeps it.
     */
    public static void checkAsNewParty(Plan plan, Replacements replacements, ByteString evidence, ByteString committed)
            throws Abort {
        checkSigned(plan, replacements::all, evidence, committed);
    }

    private static void checkSigned(
            Plan plan, Function<Pin, Stream<Pin>> identities, ByteString evidence, ByteString committed) throws Abort {
        List<Pin> dealers = plan.dealerPins();
        int runBytes = evidence.size() - dealers.size() * SIGNATURE_BYTES;
        MessageCheck.LENGTH.require(runBytes > 0);
        ByteString statement = RedealingTerms.statement(plan, evidence.substring(0, runBytes));
        requireSigned(
                ReshareCheck.HANDOVER_DEALT,
                dealers,
                identities,
                statement.toByteArray(),
                evidence.substring(runBytes));
        requireSigned(
                ReshareCheck.HANDOVER_COMMITTED,
                plan.child().roster().parties(),
                identities,
                committed(plan.child().group(), statement),
                committed);
    }

    /** Picks the dealers' signatures from the reports of a run. */
    static ByteString evidence(Plan plan, ByteString run, Map<Integer, ByteString> reports) {
        List<Pin> participants = plan.participants();
        return run.concat(ByteString.copyFrom(plan.dealerPins().stream()
                .map(dealer -> reports.get(participants.indexOf(dealer)))
                .toList()));
    }

    private static void requireSigned(
            Check check,
            List<Pin> signers,
            Function<Pin, Stream<Pin>> identities,
            byte[] message,
            ByteString signatures)
            throws Abort {
        MessageCheck.LENGTH.require(signatures.size() == signers.size() * SIGNATURE_BYTES);
        for (int i = 0; i < signers.size(); i++) {
            ByteString signature = signatures.substring(i * SIGNATURE_BYTES, (i + 1) * SIGNATURE_BYTES);
            check.require(identities.apply(signers.get(i)).anyMatch(pin -> pin.signed(message, signature)));
        }
    }

    private static byte[] committed(Group group, ByteString statement) {
        return Fields.tagged(group, "committed").add(statement).digest();
    }
}
