package dev.halfkey.internal.ot.base;

import static dev.halfkey.internal.ot.OtFixtures.item;
import static dev.halfkey.internal.ot.OtFixtures.overwrite;
import static dev.halfkey.internal.ot.OtFixtures.run;
import static dev.halfkey.internal.ot.OtFixtures.seeded;
import static dev.halfkey.internal.ot.OtFixtures.wrongLengths;
import static dev.halfkey.testing.Expect.abort;
import static dev.halfkey.testing.Expect.flip;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.halfkey.Curve;
import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.ot.Bits;
import dev.halfkey.internal.ot.OtFixtures;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Check;
import dev.halfkey.internal.protocol.MessageCheck;
import dev.halfkey.proto.dkls.OtChallenges;
import dev.halfkey.proto.dkls.OtChoices;
import dev.halfkey.proto.dkls.OtOffer;
import dev.halfkey.proto.dkls.OtResponses;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Collections;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The parties are seeded, so a test can alter a message of the honest run and give it to a fresh copy of either. */
class BaseOtTest {
    private static final Transcript SID = run(Curve.P256, "base");
    private static final int LAST = 127;

    private static OtOffer offer;
    private static OtChoices points;
    private static OtChallenges challenges;
    private static OtResponses responses;
    private static BaseOtSender.Opened opened;
    private static BaseOtReceiver.Chosen chosen;

    @BeforeAll
    static void runHonestly() throws Abort {
        offer = bob().offer();
        points = alice().points();
        BaseOtSender.Challenged challenged = bob().challenge(points);
        challenges = challenged.challenges();
        BaseOtReceiver.Responded responded = alice().respond(challenges);
        responses = responded.responses();
        opened = challenged.open(responses);
        chosen = responded.finish(opened.openings());
    }

    private static BaseOtSender bob() {
        return new BaseOtSender(SID, seeded(1));
    }

    private static BaseOtReceiver alice() throws Abort {
        return BaseOtReceiver.choose(SID, offer, seeded(2));
    }

    private static BaseOtSender.Challenged challenge(ByteString choices) throws Abort {
        return bob().challenge(OtChoices.newBuilder().setPoints(choices).build());
    }

    private static void open(ByteString hashes) throws Abort {
        bob().challenge(points).open(OtResponses.newBuilder().setHashes(hashes).build());
    }

    private static void finish(ByteString hashes, ByteString openings) throws Abort {
        alice().respond(OtChallenges.newBuilder().setHashes(hashes).build()).finish(openings);
    }

    private static int choice(int j) {
        return -Bits.mask(chosen.omega(), j);
    }

    @Test
    void run_honestParties_givesAliceTheChosenKeyAlone() {
        for (int j = 0; j <= LAST; j++) {
            assertEquals(item(opened.keys(), 2 * j + choice(j), 16), item(chosen.keys(), j, 16));
            assertNotEquals(item(opened.keys(), 2 * j + 1 - choice(j), 16), item(chosen.keys(), j, 16));
        }
    }

    @Test
    void choose_sameOfferTwice_drawsOtherChoices() throws Abort {
        BaseOtReceiver other = BaseOtReceiver.choose(SID, offer, seeded(3));
        BaseOtSender.Challenged challenged = bob().challenge(other.points());
        BaseOtReceiver.Responded responded = other.respond(challenged.challenges());
        byte[] omega = responded
                .finish(challenged.open(responded.responses()).openings())
                .omega();
        assertNotEquals(ByteString.copyFrom(chosen.omega()), ByteString.copyFrom(omega));
    }

    @Test
    void challenge_equalPoints_givesDistinctPads() throws Abort {
        ByteString first = points.getPoints().substring(0, 33);
        byte[] hashes = challenge(ByteString.copyFrom(Collections.nCopies(128, first)))
                .challenges()
                .getHashes()
                .toByteArray();
        assertEquals(
                128,
                IntStream.range(0, 128)
                        .mapToObj(j -> item(hashes, j, 32))
                        .distinct()
                        .count());

        BaseOtHashes hash = new BaseOtHashes(SID);
        byte[] twice = first.concat(first).toByteArray();
        assertNotEquals(
                ByteString.copyFrom(hash.pad(0, first.toByteArray(), twice, twice)),
                ByteString.copyFrom(hash.pad(1, first.toByteArray(), twice, twice)));
    }

    @Test
    void choose_alteredOrReplayedProof_isRejected() {
        OtOffer altered = offer.toBuilder().setProof(flip(offer.getProof(), -1)).build();
        OtOffer negated = offer.toBuilder().setPoint(flip(offer.getPoint(), 0)).build();
        abort(BaseOtCheck.BASE_OT_PROOF, () -> BaseOtReceiver.choose(SID, altered, seeded(2)));
        abort(BaseOtCheck.BASE_OT_PROOF, () -> BaseOtReceiver.choose(SID, negated, seeded(2)));
        abort(BaseOtCheck.BASE_OT_PROOF, () -> BaseOtReceiver.choose(run(Curve.P256, "other"), offer, seeded(2)));
    }

    @Test
    void challenge_pointEqualToB_isRejected() {
        ByteString altered =
                overwrite(points.getPoints(), LAST * 33, offer.getPoint().toByteArray());
        abort(BaseOtCheck.BASE_OT_CHOICE_POINT, () -> challenge(altered));
    }

    @Test
    void open_alteredResponse_opensNothing() {
        abort(BaseOtCheck.BASE_OT_RESPONSE, () -> open(flip(responses.getHashes(), 0)));
        abort(BaseOtCheck.BASE_OT_RESPONSE, () -> open(flip(responses.getHashes(), -1)));
    }

    @Test
    void finish_alteredOpeningThatAliceDidNotChoose_isRejected() {
        ByteString openings = flip(opened.openings(), (2 * LAST + 1 - choice(LAST)) * 32);
        abort(BaseOtCheck.BASE_OT_CHALLENGE, () -> finish(challenges.getHashes(), openings));
    }

    @Test
    void finish_alteredChallenge_isRejected() {
        abort(BaseOtCheck.BASE_OT_CHALLENGE, () -> finish(flip(challenges.getHashes(), 0), opened.openings()));
    }

    @Test
    void finish_wrongOpeningUnderAMatchingChallenge_isRejected() {
        byte[] openings =
                flip(opened.openings(), (2 * LAST + choice(LAST)) * 32).toByteArray();
        BaseOtHashes hash = new BaseOtHashes(SID);
        byte[] challenge = hash.h2(LAST, item(openings, 2 * LAST, 32).toByteArray());
        Bits.xorIf(Bits.ALL, hash.h2(LAST, item(openings, 2 * LAST + 1, 32).toByteArray()), 0, challenge, 0, 32);
        ByteString hashes = overwrite(challenges.getHashes(), LAST * 32, challenge);
        Abort abort = abort(BaseOtCheck.BASE_OT_OPENING, () -> finish(hashes, ByteString.copyFrom(openings)));
        assertEquals(Check.Consequence.DISTRUST_SERVER, abort.check().consequence());
    }

    @Test
    void eitherSide_invalidPoint_isRejected() {
        for (byte[] bad : OtFixtures.badPoints(SID.group())) {
            OtOffer altered =
                    offer.toBuilder().setPoint(ByteString.copyFrom(bad)).build();
            abort(MessageCheck.POINT, () -> BaseOtReceiver.choose(SID, altered, seeded(2)));
            abort(MessageCheck.POINT, () -> challenge(overwrite(points.getPoints(), LAST * 33, bad)));
        }
    }

    @Test
    void eitherSide_listOfWrongLength_isRejected() {
        for (ByteString proof : wrongLengths(offer.getProof())) {
            OtOffer altered = offer.toBuilder().setProof(proof).build();
            abort(MessageCheck.LENGTH, () -> BaseOtReceiver.choose(SID, altered, seeded(2)));
        }
        wrongLengths(points.getPoints()).forEach(list -> abort(MessageCheck.LENGTH, () -> challenge(list)));
        wrongLengths(responses.getHashes()).forEach(list -> abort(MessageCheck.LENGTH, () -> open(list)));
        wrongLengths(challenges.getHashes())
                .forEach(list -> abort(MessageCheck.LENGTH, () -> finish(list, opened.openings())));
        wrongLengths(opened.openings())
                .forEach(list -> abort(MessageCheck.LENGTH, () -> finish(challenges.getHashes(), list)));
    }
}
