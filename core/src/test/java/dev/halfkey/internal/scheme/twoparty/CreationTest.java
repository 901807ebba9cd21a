package dev.halfkey.internal.scheme.twoparty;

import static dev.halfkey.internal.simulation.Network.Phase.COMMIT;
import static dev.halfkey.internal.simulation.Network.Phase.CREATE;
import static dev.halfkey.testing.Tampering.assertAborts;
import static dev.halfkey.testing.Tampering.flip;
import static dev.halfkey.testing.Tampering.fromClient;
import static dev.halfkey.testing.Tampering.fromServer;
import static dev.halfkey.testing.Tampering.zeros;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.halfkey.Curve;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Check;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.MessageCheck;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.ServerShare;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.protocol.Turn;
import dev.halfkey.internal.simulation.Network.Tap;
import dev.halfkey.internal.simulation.Simulation;
import dev.halfkey.internal.zk.Commitment;
import dev.halfkey.internal.zk.FischlinProof;
import dev.halfkey.internal.zk.Purpose;
import dev.halfkey.proto.twoparty.Closing;
import dev.halfkey.proto.twoparty.Contribution;
import dev.halfkey.proto.twoparty.CreateOpening;
import dev.halfkey.proto.twoparty.CreateReply;
import dev.halfkey.proto.twoparty.Start;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class CreationTest {
    private static final BareSuite SUITE = new BareSuite(KeySetup.NONE);
    private final Simulation pair = Simulation.twoParty(SUITE, Curve.P256);

    @Test
    void create_everyCurve_givesSharesOfOneKey() throws Abort {
        for (Curve curve : SUITE.curves()) {
            Simulation key = Simulation.twoParty(SUITE, curve).create().restart();
            ServerShare server = key.serverShare(Roster.BOB);

            Scalar x = SUITE.recombine(key.key(), key.clientShare(), List.of(server))
                    .orElseThrow();

            assertEquals(server.publicKey(), x.group().multiplyBase(x));
            assertArrayEquals(server.chainCode(), key.clientShare().chainCode());
        }
    }

    @Test
    void create_openingOtherThanCommitted_isRejected() {
        List<UnaryOperator<Contribution.Builder>> changes = List.of(
                c -> c.setPublicShare(flip(c.getPublicShare(), 0)),
                c -> c.setProof(flip(c.getProof())),
                c -> c.setChainPart(flip(c.getChainPart())));
        for (UnaryOperator<Contribution.Builder> change : changes) {
            assertRejected(
                    TwoPartyCheck.CREATE_OPENING,
                    fromClient(
                            CREATE,
                            1,
                            CreateOpening.parser(),
                            m -> m.toBuilder().setContribution(change.apply(m.getContribution().toBuilder()))));
        }
    }

    @Test
    void create_clientCommitsToBadContribution_isRejected() {
        assertAborts(TwoPartyCheck.CREATE_CLIENT_PROOF, () -> commitAndOpen(c -> c.setProof(flip(c.getProof()))));
        assertAborts(MessageCheck.LENGTH, () -> commitAndOpen(Contribution.Builder::clearProof));
        assertAborts(MessageCheck.LENGTH, () -> commitAndOpen(Contribution.Builder::clearChainPart));
        assertAborts(MessageCheck.POINT, () -> commitAndOpen(c -> c.setPublicShare(zeros(33))));
    }

    @Test
    void create_badServerContribution_isRejected() {
        assertRejected(TwoPartyCheck.CREATE_SERVER_PROOF, reply(c -> c.setProof(flip(c.getProof()))));
        assertRejected(TwoPartyCheck.CREATE_SERVER_PROOF, reply(c -> c.setPublicShare(flip(c.getPublicShare(), 0))));
        assertRejected(MessageCheck.POINT, reply(c -> c.setPublicShare(zeros(33))));
        assertRejected(MessageCheck.LENGTH, reply(Contribution.Builder::clearChainPart));
    }

    @Test
    void create_replyFromAnotherRun_isRejected() throws Abort {
        Map<Integer, ByteString> replies = new HashMap<>();
        Tap replay = (hop, message) -> hop.toServer() ? message : replies.computeIfAbsent(hop.trip(), t -> message);
        pair.tap(replay).create();

        assertAborts(TwoPartyCheck.CREATE_SERVER_PROOF, pair::create);
    }

    @Test
    void create_shortNonceOrCommitment_isRejected() {
        assertRejected(
                MessageCheck.LENGTH,
                fromClient(CREATE, 0, Start.parser(), m -> m.toBuilder().clearNonce()));
        assertRejected(
                MessageCheck.LENGTH,
                fromClient(CREATE, 0, Start.parser(), m -> m.toBuilder().clearCommitment()));
        assertRejected(
                MessageCheck.LENGTH,
                fromServer(CREATE, 0, CreateReply.parser(), m -> m.toBuilder().clearNonce()));
    }

    @Test
    void create_sidesDisagreeOnChainCode_makesNoKey() {
        assertRejected(TwoPartyCheck.SERVER_CONFIRMATION, reply(c -> c.setChainPart(flip(c.getChainPart()))));
    }

    @Test
    void create_missingServerConfirmation_makesNoKey() {
        assertRejected(
                TwoPartyCheck.SERVER_CONFIRMATION,
                fromServer(CREATE, 1, Closing.parser(), m -> m.toBuilder().clearConfirmation()));
    }

    @Test
    void commit_clientEchoesServerConfirmation_isRejected() {
        ByteString[] seen = new ByteString[1];
        Tap watch = fromServer(CREATE, 1, Closing.parser(), m -> {
            seen[0] = m.getConfirmation();
            return m.toBuilder();
        });

        assertRejected(
                TwoPartyCheck.CLIENT_CONFIRMATION,
                (hop, message) -> hop.phase() == COMMIT ? seen[0] : watch.carry(hop, message));
    }

    @Test
    void commit_afterRestart_stillChecksConfirmation() throws Abort {
        ServerShare server = pair.create().restart().serverShare(Roster.BOB);
        Context context = pair.context(Roster.BOB);
        ByteString confirmation = pair.clientShare().confirmation();

        server.checkConfirmation(context, confirmation);
        assertAborts(TwoPartyCheck.CLIENT_CONFIRMATION, () -> server.checkConfirmation(context, flip(confirmation)));
        assertAborts(TwoPartyCheck.CLIENT_CONFIRMATION, () -> server.checkConfirmation(context, ByteString.EMPTY));
    }

    @Test
    void create_setupBytesForSchemeWithoutSetup_areRejected() {
        assertRejected(
                MessageCheck.LENGTH,
                fromClient(CREATE, 1, CreateOpening.parser(), m -> m.toBuilder().setSetup(zeros(1))));
    }

    @Test
    void create_setupMessageThatNoCheckCatches_failsConfirmation() throws Abort {
        Simulation talkative = Simulation.twoParty(new BareSuite(new Chatter()), Curve.P256);
        assertEquals(
                zeros(2),
                ((TwoPartyShare) talkative.create().restart().clientShare())
                        .half()
                        .setup());

        for (Tap tap : List.of(
                fromClient(CREATE, 1, CreateOpening.parser(), m -> m.toBuilder().setSetup(zeros(9))),
                fromServer(CREATE, 1, Closing.parser(), m -> m.toBuilder().setSetup(zeros(9))),
                fromClient(CREATE, 2, Closing.parser(), m -> m.toBuilder().setSetup(zeros(9))),
                fromServer(CREATE, 2, Closing.parser(), m -> m.toBuilder().setSetup(zeros(9))))) {
            assertAborts(TwoPartyCheck.SERVER_CONFIRMATION, talkative.tap(tap)::create);
        }
    }

    private void assertRejected(Check check, Tap tap) {
        assertAborts(check, pair.tap(tap)::create);
    }

    private static Tap reply(UnaryOperator<Contribution.Builder> change) {
        return fromServer(
                CREATE,
                0,
                CreateReply.parser(),
                m -> m.toBuilder().setContribution(change.apply(m.getContribution().toBuilder())));
    }

    /** Plays an Alice whose commitment is honest, whatever she commits to. */
    private void commitAndOpen(UnaryOperator<Contribution.Builder> change) throws Abort {
        Context context = pair.context(Round.CLIENT);
        Handshake handshake = Handshake.open(context, Creation.OPERATION, null);
        Purpose purpose = new Purpose(handshake.pre(), Roster.ALICE, Creation.LABEL);
        Scalar x = context.group().randomScalar(context.random());
        Point point = context.group().multiplyBase(x);
        Contribution contribution = change.apply(Contribution.newBuilder()
                        .setPublicShare(ByteString.copyFrom(point.encode()))
                        .setProof(FischlinProof.prove(purpose, x, point, context.random()))
                        .setChainPart(zeros(32)))
                .build();
        Commitment commitment = Commitment.to(purpose, context.random(), Creation.fields(contribution));
        Start start = Start.newBuilder()
                .setNonce(handshake.nonce())
                .setCommitment(commitment.digest())
                .build();
        CreateOpening opening = CreateOpening.newBuilder()
                .setSalt(commitment.salt())
                .setContribution(contribution)
                .build();
        SUITE.serverCreate(pair.context(Roster.BOB))
                .receive(Map.of(Round.CLIENT, start.toByteString()))
                .next()
                .receive(Map.of(Round.CLIENT, opening.toByteString()));
    }

    /** A setup of two round trips that accepts anything. */
    private static final class Chatter implements KeySetup {
        @Override
        public Step<ByteString> client(Agreement agreement) {
            return Step.send(Map.of(Roster.BOB, zeros(1)), chat(Roster.BOB, false));
        }

        @Override
        public Round<ByteString> server(Agreement agreement) {
            return chat(Round.CLIENT, false);
        }

        private static Round<ByteString> chat(int peer, boolean last) {
            return new Turn<>(peer) {
                @Override
                protected Step<ByteString> advance(ByteString message) {
                    Map<Integer, ByteString> answer = Map.of(peer, zeros(1));
                    return last ? Step.finish(answer, zeros(2)) : Step.send(answer, chat(peer, true));
                }
            };
        }
    }
}
