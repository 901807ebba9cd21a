package dev.halfkey.internal.scheme.frost;

import static dev.halfkey.internal.scheme.threshold.Fixtures.MESSAGE;
import static dev.halfkey.internal.scheme.threshold.Fixtures.RANDOM;
import static dev.halfkey.internal.scheme.threshold.Fixtures.alter;
import static dev.halfkey.internal.scheme.threshold.Fixtures.assertAborts;
import static dev.halfkey.internal.scheme.threshold.Fixtures.assertBlames;
import static dev.halfkey.internal.scheme.threshold.Fixtures.bytes;
import static dev.halfkey.internal.scheme.threshold.Fixtures.edit;
import static dev.halfkey.internal.scheme.threshold.Fixtures.parties;
import static dev.halfkey.internal.scheme.threshold.Fixtures.shareOf;
import static dev.halfkey.testing.Expect.flip;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Check;
import dev.halfkey.internal.protocol.ClientShare;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.protocol.MessageCheck;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.Setup;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.internal.protocol.Ticket;
import dev.halfkey.internal.scheme.threshold.ThresholdCheck;
import dev.halfkey.internal.sharing.SharingCheck;
import dev.halfkey.internal.simulation.Network;
import dev.halfkey.internal.simulation.Network.Hop;
import dev.halfkey.internal.simulation.Network.Phase;
import dev.halfkey.internal.simulation.Network.Tap;
import dev.halfkey.internal.simulation.Simulation;
import dev.halfkey.proto.frost.CommitmentList;
import dev.halfkey.proto.frost.NonceCommitment;
import dev.halfkey.proto.frost.SignatureShare;
import dev.halfkey.proto.threshold.StoredShare;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.testing.Tampering;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Three of four servers sign, and the client only coordinates. */
class FrostRejectionTest {
    private static final Ciphersuite SUITE = new Ed25519Ciphersuite();
    private static final Group GROUP = SUITE.group();
    private static final List<Integer> SIGNERS = List.of(0, 1, 3);
    private static final int PAIR = Commitments.length(GROUP);

    private static Simulation key;

    @BeforeAll
    static void createKey() throws Abort {
        key = parties(Curve.ED25519, 4, 3, false).create();
    }

    @Test
    void sign_tooFewSigners_serverAborts() {
        assertListAborts(FrostCheck.FROST_SIGNER_COUNT, "0001", points -> points.substring(0, 2 * PAIR));
    }

    /** Whoever has only the client's TLS key could otherwise have two servers sign. */
    @ParameterizedTest
    @ValueSource(strings = {"0102", "000102"})
    void sign_clientHoldsAShareButEnoughServersAreListed_serverAborts(String parties) throws Abort {
        Simulation shared = parties(Curve.ED25519, 3, 2, true).create();
        Ticket own = shared.issueTicket(1);
        ByteString other = shared.issueTicket(2).message();
        ByteString points = ByteString.EMPTY;
        for (byte party : ByteString.fromHex(parties)) {
            points = points.concat(Decode.message(NonceCommitment.parser(), party == 1 ? own.message() : other)
                    .getPoints());
        }
        CommitmentList list = CommitmentList.newBuilder()
                .setParties(ByteString.fromHex(parties))
                .setPoints(points)
                .build();
        Round<Ticket.Signed> round = own.redeem(shared.request(MESSAGE));

        assertAborts(ThresholdCheck.CLIENT_SIGNS, () -> round.receive(Map.of(Round.CLIENT, list.toByteString())));
    }

    @Test
    void sign_unknownRepeatedOrUnorderedSigner_serverAborts() {
        assertListAborts(SharingCheck.COMMITTEE_KNOWN, "000104", points -> points);
        assertListAborts(SharingCheck.COMMITTEE_KNOWN, "ff0103", points -> points);
        assertListAborts(SharingCheck.COMMITTEE_ASCENDING, "000101", points -> points);
        assertListAborts(SharingCheck.COMMITTEE_ASCENDING, "030100", points -> points);
    }

    @Test
    void sign_listOfTheWrongLength_serverAborts() {
        assertListAborts(MessageCheck.LENGTH, "000103", points -> points.substring(1));
        assertListAborts(MessageCheck.LENGTH, "000103", points -> points.concat(points));
    }

    @Test
    void sign_ownCommitmentsMissingOrChanged_serverAborts() {
        ByteString g = bytes(GROUP.generator());

        assertListAborts(FrostCheck.FROST_OWN_COMMITMENT, "000203", points -> points);
        assertListAborts(FrostCheck.FROST_OWN_COMMITMENT, "000103", points -> replace(points, 2, g));
        assertListAborts(FrostCheck.FROST_OWN_COMMITMENT, "000103", points -> replace(points, 3, g));
    }

    /** The identity, a point of order 8, G plus a point of order 2, y = p + 1, and a y that is on no point. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "0100000000000000000000000000000000000000000000000000000000000000",
                "c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a",
                "9599999999999999999999999999999999999999999999999999999999999999",
                "eeffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
                "0200000000000000000000000000000000000000000000000000000000000000"
            })
    void sign_invalidCommitment_isRejectedByServerAndClient(String hex) {
        ByteString point = ByteString.fromHex(hex);
        Tap ticket = alter(
                new Hop(Phase.TICKET, 0, 3, false),
                edit(
                        NonceCommitment.parser(),
                        sent -> sent.toBuilder().setPoints(replace(sent.getPoints(), 1, point))));

        assertListAborts(MessageCheck.POINT, "000103", points -> replace(points, 0, point));
        assertBlames(MessageCheck.POINT, 3, () -> sign(ticket));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3})
    void sign_wrongSignatureShare_distrustsItsSender(int server) {
        Tap tap = share(server, z -> flip(z, -1));

        assertBlames(FrostCheck.FROST_SIGNATURE_SHARE, server, () -> sign(tap));
        assertEquals(Check.Consequence.DISTRUST_SERVER, FrostCheck.FROST_SIGNATURE_SHARE.consequence());
    }

    @Test
    void sign_malformedSignatureShare_blamesItsSender() {
        assertBlames(
                MessageCheck.SCALAR,
                1,
                () -> sign(share(1, z -> ByteString.copyFrom(GROUP.order().toByteArray()))));
        assertBlames(MessageCheck.LENGTH, 1, () -> sign(share(1, z -> ByteString.EMPTY)));
    }

    @Test
    void sign_clientsOwnShareIsWrong_releasesNothingAndBlamesNobody() throws Abort {
        Simulation pair = parties(Curve.ED25519, 2, 2, true).create();
        ByteString damaged = edit(
                        StoredShare.parser(), stored -> stored.toBuilder().setSecret(bytes(GROUP.one())))
                .apply(ByteString.copyFrom(pair.clientShare().encode()));
        SignRequest request = pair.request(MESSAGE);
        Ticket ticket = pair.issueTicket(1);
        var client = pair.key()
                .suite()
                .clientShare(pair.key(), damaged.toByteArray())
                .sign(
                        pair.context(Round.CLIENT),
                        request,
                        Map.of(1, new ClientShare.Offer(ticket.message(), Setup.NONE)));

        assertAborts(
                FrostCheck.FROST_SIGNATURE,
                () -> Network.run(Phase.SIGN, client, Map.of(1, ticket.redeem(request)), Tap.NONE));
    }

    @Test
    void receive_afterARejectedList_noncesAreSpent() throws Abort {
        Nonces nonces = Nonces.draw(SUITE, shareOf(key, 1).secret(), RANDOM);
        Round<Ticket.Signed> round =
                new AwaitCommitmentList(SUITE, key.key().roster(), shareOf(key, 1), nonces, key.request(MESSAGE));
        Map<Integer, ByteString> empty = Map.of(Round.CLIENT, ByteString.EMPTY);

        assertAborts(FrostCheck.FROST_SIGNER_COUNT, () -> round.receive(empty));

        assertTrue(nonces.hiding().isZero() && nonces.binding().isZero());
        assertAborts(MessageCheck.ROUND_UNUSED, () -> round.receive(empty));
    }

    @Test
    void sign_sameMessageTwice_usesFreshNonces() throws Abort {
        assertFalse(Arrays.equals(sign(Tap.NONE), 0, 32, sign(Tap.NONE), 0, 32));
    }

    private static byte[] sign(Tap tap) throws Abort {
        return key.tap(tap).sign(key.request(MESSAGE), SIGNERS).raw();
    }

    /** Alters the list that server 1 gets. */
    private static void assertListAborts(Check check, String parties, UnaryOperator<ByteString> points) {
        Tap tap = alter(
                new Hop(Phase.SIGN, 0, 1, true),
                edit(
                        CommitmentList.parser(),
                        list -> list.toBuilder()
                                .setParties(ByteString.fromHex(parties))
                                .setPoints(points.apply(list.getPoints()))));
        assertAborts(check, () -> sign(tap));
    }

    private static Tap share(int server, UnaryOperator<ByteString> change) {
        return alter(
                new Hop(Phase.SIGN, 0, server, false),
                edit(SignatureShare.parser(), sent -> sent.toBuilder().setZ(change.apply(sent.getZ()))));
    }

    private static ByteString replace(ByteString points, int index, ByteString point) {
        return Tampering.splice(points, index * point.size(), point);
    }
}
