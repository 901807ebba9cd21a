package dev.halfkey.internal.scheme.threshold;

import static dev.halfkey.internal.scheme.threshold.Fixtures.MESSAGE;
import static dev.halfkey.internal.scheme.threshold.Fixtures.RANDOM;
import static dev.halfkey.internal.scheme.threshold.Fixtures.alter;
import static dev.halfkey.internal.scheme.threshold.Fixtures.assertAborts;
import static dev.halfkey.internal.scheme.threshold.Fixtures.assertBlames;
import static dev.halfkey.internal.scheme.threshold.Fixtures.bytes;
import static dev.halfkey.internal.scheme.threshold.Fixtures.edit;
import static dev.halfkey.internal.scheme.threshold.Fixtures.parties;
import static dev.halfkey.internal.scheme.threshold.Fixtures.peers;
import static dev.halfkey.internal.scheme.threshold.Fixtures.range;
import static dev.halfkey.internal.scheme.threshold.Fixtures.start;
import static dev.halfkey.internal.scheme.threshold.Fixtures.subsets;
import static dev.halfkey.testing.Expect.flip;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Check;
import dev.halfkey.internal.protocol.ClientShare;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.internal.protocol.MessageCheck;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.ServerShare;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.protocol.Suite;
import dev.halfkey.internal.protocol.Ticket;
import dev.halfkey.internal.relay.Peers;
import dev.halfkey.internal.relay.RelayCheck;
import dev.halfkey.internal.relay.ServerRelay;
import dev.halfkey.internal.sharing.Polynomial;
import dev.halfkey.internal.sharing.SharingCheck;
import dev.halfkey.internal.simulation.Network;
import dev.halfkey.internal.simulation.Network.Hop;
import dev.halfkey.internal.simulation.Network.Phase;
import dev.halfkey.internal.simulation.Network.Tap;
import dev.halfkey.internal.simulation.Simulation;
import dev.halfkey.proto.threshold.Dealing;
import dev.halfkey.proto.threshold.ImportedShare;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Creation, refresh, import, storage and recovery, through the relay. */
class KeyLifeTest {
    private static final Group GROUP = Group.of(Curve.ED25519);
    private static final Scalar SECRET = GROUP.randomScalar(RANDOM);
    private static final byte[] CHAIN_CODE = new byte[32];

    /** The round trip whose answers are the confirmations. */
    private static final int LAST_TRIP = 5;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void create_badConfirmation_blamesTheServer(boolean clientHoldsShare) {
        Simulation key = parties(Curve.ED25519, 3, 2, clientHoldsShare)
                .tap(alter(new Hop(Phase.CREATE, LAST_TRIP, 2, false), message -> flip(message, 0)));

        assertBlames(ThresholdCheck.GENERATION_CONFIRMED, 2, key::create);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void create_serverDealsWithoutKnowingItsConstant_clientBlamesIt(boolean clientHoldsShare) {
        Simulation key = parties(Curve.ED25519, 3, 2, clientHoldsShare);
        Context corrupt = key.context(2);
        Peers.Protocol<KeyShare> copycat = peers -> {
            Polynomial f = Polynomial.random(GROUP, 1, RANDOM);
            Contribution copied = Contribution.toKey(peers.sid(), 1, f, ByteString.copyFrom(CHAIN_CODE), RANDOM);
            return new Dealer(corrupt, peers, new Dealings(peers.sid(), 1, null), f, copied).commit();
        };
        Map<Integer, Round<ServerShare>> servers =
                servers(key, server -> key.key().suite().serverCreate(key.context(server)));
        servers.put(
                2,
                GreetingExchange.answer(
                        corrupt,
                        corrupt.transcript("create", null, ByteString.EMPTY),
                        greeting -> new ServerRelay<>(
                                greeting, 3, sid -> sid.add(""), copycat, ThresholdServerShare::new)));
        Step<ClientShare> client = key.key().suite().clientCreate(key.context(Round.CLIENT));
        Tap untilOpenings = (hop, message) -> {
            assertTrue(hop.trip() <= 3, "The client passed a bad opening on");
            return message;
        };

        assertBlames(ThresholdCheck.DEALING_PROOF, 2, () -> Network.run(Phase.CREATE, client, servers, untilOpenings));
    }

    @Test
    void create_firstMessageNotEmpty_isRejected() {
        Simulation key = parties(Curve.ED25519, 2, 2, true)
                .tap(alter(new Hop(Phase.CREATE, 0, 1, true), message -> ByteString.copyFrom(MESSAGE)));

        assertAborts(MessageCheck.LENGTH, key::create);
    }

    @Test
    void checkConfirmation_anyPartyMissingAfterRestart_isRejected() throws Abort {
        Simulation key = parties(Curve.ED25519, 3, 2, true).create();
        ByteString earlier = key.clientShare().confirmation();
        ByteString all = key.refresh().restart().clientShare().confirmation();
        ServerShare server = key.serverShare(1);
        Context context = key.context(1);

        server.checkConfirmation(context, all);
        for (int party : range(3)) {
            assertAborts(
                    ThresholdCheck.GENERATION_CONFIRMED,
                    () -> server.checkConfirmation(context, flip(all, 64 * party)));
        }
        assertAborts(ThresholdCheck.GENERATION_CONFIRMED, () -> server.checkConfirmation(context, earlier));
        assertAborts(MessageCheck.LENGTH, () -> server.checkConfirmation(context, all.substring(64)));
    }

    @Test
    void refresh_anotherThreshold_isRejectedInRoundZero() throws Abort {
        Simulation key = parties(Curve.ED25519, 3, 2, false).create();
        KeyInfo info = key.key();
        KeyInfo raised = new KeyInfo(
                info.id(), info.suite(), info.curve(), new Roster(info.roster().parties(), false, 3));
        Context honest = key.context(2);
        Map<Integer, Round<ServerShare>> servers =
                servers(key, server -> key.serverShare(server).refresh(key.context(server)));
        servers.put(
                2,
                key.serverShare(2)
                        .refresh(new Context(raised, honest.generation(), honest.identity(), RANDOM, Runnable::run)));
        Step<ClientShare> client = key.clientShare().refresh(key.context(Round.CLIENT));

        assertBlames(
                RelayCheck.RELAY_GREETING_SIGNATURE, 2, () -> Network.run(Phase.REFRESH, client, servers, Tap.NONE));
    }

    @Test
    void refresh_serverOnAnotherParent_nobodyFinishes() throws Abort {
        Simulation key = parties(Curve.ED25519, 3, 2, true).create();
        ServerShare stale = key.serverShare(2);
        key.refresh();
        Map<Integer, Round<ServerShare>> servers =
                Map.of(1, key.serverShare(1).refresh(key.context(1)), 2, stale.refresh(key.context(2)));
        Step<ClientShare> client = key.clientShare().refresh(key.context(Round.CLIENT));

        assertBlames(
                RelayCheck.RELAY_ENVELOPE_SIGNATURE, 2, () -> Network.run(Phase.REFRESH, client, servers, Tap.NONE));
    }

    @Test
    void importKey_alteredDealing_isRejected() {
        ByteString g = bytes(GROUP.generator());

        assertImportAborts(
                SharingCheck.SHARE_ON_POLYNOMIAL,
                dealing -> dealing.setCoefficients(
                        dealing.getCoefficients().substring(0, 32).concat(g)));
        assertImportAborts(
                SharingCheck.POLYNOMIAL_DEGREE,
                dealing -> dealing.setCoefficients(dealing.getCoefficients().concat(g)));
        assertImportAborts(ThresholdCheck.DEALING_PROOF, dealing -> dealing.setCoefficients(g.concat(g)));
        assertImportAborts(MessageCheck.LENGTH, Dealing.Builder::clearProof);
    }

    @Test
    void importKey_alteredCiphertext_isRejected() {
        Simulation key = importing(message -> message.toBuilder().setShare(flip(message.getShare(), 0)));

        assertAborts(RelayCheck.RELAY_DECRYPTION, () -> key.importKey(SECRET, CHAIN_CODE));
    }

    @Test
    void importKey_serversGivenDifferentChainCodes_isNotConfirmed() {
        Simulation key = importing(message -> message.toBuilder()
                .setDealing(message.getDealing().toBuilder().setChainCode(flip(ByteString.copyFrom(CHAIN_CODE), 0))));

        assertBlames(ThresholdCheck.GENERATION_CONFIRMED, 1, () -> key.importKey(SECRET, CHAIN_CODE));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void read_shareOfTheOtherRole_isRejected(boolean clientHoldsShare) throws Abort {
        Simulation key = parties(Curve.ED25519, 2, 2, clientHoldsShare).importKey(SECRET, CHAIN_CODE);
        Suite suite = key.key().suite();

        assertAborts(
                ThresholdCheck.STORED_SHARE_ROLE,
                () -> suite.clientShare(key.key(), key.serverShare(1).encode()));
        assertAborts(
                ThresholdCheck.STORED_SHARE_ROLE,
                () -> suite.serverShare(key.key(), key.clientShare().encode()));
    }

    @ParameterizedTest
    @CsvSource({"Ed25519, 4, 3, true, 2", "Ed25519, 4, 3, false, 3", "P-256, 5, 5, true, 2", "P-256, 4, 3, false, 2"})
    void recombine_everySubset_needsTheStatedNumber(String curve, int size, int signers, boolean client, int needed)
            throws Abort {
        Scalar x = Group.of(Curve.forName(curve)).randomScalar(RANDOM);
        Simulation key = parties(x.group().curve(), size, signers, client)
                .importKey(x, CHAIN_CODE)
                .refresh();
        Suite suite = key.key().suite();

        assertEquals(
                client ? needed + 1 : needed, suite.sharesToRecover(key.key().roster()));
        for (int count = needed - 1; count <= needed + 1; count++) {
            for (List<Integer> servers : subsets(key.key().roster().servers(), count)) {
                assertEquals(
                        count < needed ? Optional.empty() : Optional.of(x),
                        suite.recombine(
                                key.key(),
                                key.clientShare(),
                                servers.stream().map(key::serverShare).toList()));
            }
        }
    }

    @Test
    void recombine_repeatedOrStaleShares_countForNothing() throws Abort {
        Simulation key = parties(Curve.ED25519, 3, 2, false).importKey(SECRET, CHAIN_CODE);
        ServerShare stale = key.serverShare(0);
        ServerShare fresh = key.refresh().serverShare(1);
        Suite suite = key.key().suite();

        assertEquals(Optional.empty(), suite.recombine(key.key(), key.clientShare(), List.of(stale, fresh, fresh)));
        assertEquals(
                Optional.of(SECRET),
                suite.recombine(key.key(), key.clientShare(), List.of(stale, fresh, key.serverShare(2))));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Ed25519", "P-256"})
    void redeem_fromManyThreads_succeedsOnce(String curve) throws Abort {
        Simulation key = parties(Curve.forName(curve), 3, 3, true).create();
        SignRequest request = key.request(MESSAGE);
        Ticket ticket = key.issueTicket(1);

        List<Check> refusals = IntStream.range(0, 50)
                .parallel()
                .mapToObj(attempt -> refusal(ticket, request))
                .flatMap(Optional::stream)
                .toList();

        assertEquals(Collections.nCopies(49, ThresholdCheck.THRESHOLD_TICKET_UNUSED), refusals);
    }

    private static Optional<Check> refusal(Ticket ticket, SignRequest request) {
        try {
            ticket.redeem(request);
            return Optional.empty();
        } catch (Abort abort) {
            return Optional.of(abort.check());
        }
    }

    private static Map<Integer, Round<ServerShare>> servers(Simulation key, IntFunction<Round<ServerShare>> start) {
        Map<Integer, Round<ServerShare>> servers = new HashMap<>();
        key.key().roster().servers().forEach(server -> servers.put(server, start.apply(server)));
        return servers;
    }

    private static Simulation importing(Function<ImportedShare, ImportedShare.Builder> change) {
        return parties(Curve.ED25519, 3, 2, true)
                .tap(alter(new Hop(Phase.CREATE, 1, 1, true), edit(ImportedShare.parser(), change::apply)));
    }

    private static void assertImportAborts(Check check, UnaryOperator<Dealing.Builder> change) {
        Simulation key =
                importing(message -> message.toBuilder().setDealing(change.apply(message.getDealing().toBuilder())));
        assertAborts(check, () -> key.importKey(SECRET, CHAIN_CODE));
    }
}
