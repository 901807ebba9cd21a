package dev.halfkey.internal.scheme.lindell;

import static dev.halfkey.internal.paillier.Fixtures.GROUP;
import static dev.halfkey.internal.paillier.Fixtures.KEY;
import static dev.halfkey.internal.paillier.Fixtures.N;
import static dev.halfkey.internal.paillier.Fixtures.PUBLIC;
import static dev.halfkey.internal.paillier.Fixtures.RANDOM;
import static dev.halfkey.internal.paillier.Fixtures.Range.PAIRS;
import static dev.halfkey.internal.paillier.Fixtures.Range.PROVER;
import static dev.halfkey.internal.paillier.Fixtures.SHARE;
import static dev.halfkey.internal.paillier.Fixtures.WORKERS;
import static dev.halfkey.testing.Tampering.assertAborts;
import static dev.halfkey.testing.Tampering.flip;
import static dev.halfkey.testing.Tampering.splice;
import static dev.halfkey.testing.Tampering.zeros;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.Scheme;
import dev.halfkey.SigningException;
import dev.halfkey.internal.Suites;
import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.paillier.AffineMap;
import dev.halfkey.internal.paillier.Ciphertext;
import dev.halfkey.internal.paillier.Fixtures;
import dev.halfkey.internal.paillier.ModulusProof;
import dev.halfkey.internal.paillier.PaillierCheck;
import dev.halfkey.internal.paillier.PdlProof;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Check;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.protocol.MessageCheck;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.scheme.twoparty.Agreement;
import dev.halfkey.internal.simulation.Simulation;
import dev.halfkey.internal.zk.Commitment;
import dev.halfkey.proto.lindell.SetupAnswers;
import dev.halfkey.proto.lindell.SetupKey;
import dev.halfkey.proto.lindell.SetupOpenings;
import dev.halfkey.proto.lindell.SetupPairs;
import dev.halfkey.proto.lindell.SetupQuery;
import dev.halfkey.proto.lindell.SetupStart;
import dev.halfkey.proto.lindell.StoredClientKey;
import dev.halfkey.proto.twoparty.StoredHalf;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.MessageLite;
import dev.halfkey.testing.Tampering;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Drives each round of the setup from shared proofs. The proofs themselves are tested in their own package. */
class LindellSetupTest {
    private static final long SEED = 20_261_225;
    private static final Context CONTEXT =
            Simulation.twoParty(DealtSuite.REAL, Curve.P256).context(Round.CLIENT);
    private static final Transcript SID = CONTEXT.transcript("test", null, ByteString.EMPTY);
    private static final Point PUBLIC_SHARE = GROUP.multiplyBase(SHARE);
    private static final Agreement AGREEMENT =
            new Agreement(CONTEXT, SID, SHARE, PUBLIC_SHARE, PUBLIC_SHARE, new byte[32]);
    private static final SetupKey HONEST_KEY = SetupKey.newBuilder()
            .setModulus(PUBLIC.encode())
            .setEncryptedShare(PROVER.statement().encode())
            .setRoots(ModulusProof.prove(SID, KEY, RANDOM, WORKERS))
            .build();
    private static final Ciphertext SHIFTED = ClientSetup.shift(GROUP, PUBLIC, PROVER.statement());
    private static final PdlProof.Verifier PDL = pdl(SHIFTED);
    private static final Commitment CHALLENGE = Commitment.to(Labels.rangeChallenge(SID), RANDOM, zeros(10));
    private static final Commitment QUERY = Commitment.to(Labels.pdlQuery(SID), RANDOM, PDL.factor(), PDL.mask());

    @Test
    void refresh_runsWholeSetupWithNewModulus() throws Exception {
        Simulation pair = new Simulation(new DealtSuite(), Curve.P256, 2, 2, true, RANDOM, WORKERS);

        pair.create().refresh().restart();

        ByteString setup = StoredHalf.parseFrom(pair.clientShare().encode()).getSetup();
        ByteString modulus = StoredClientKey.parseFrom(setup).getModulus();
        assertEquals(3072, Fixtures.integer(modulus).bitLength());
        assertNotEquals(PUBLIC.encode(), modulus);
        LindellSigningTest.assertSigns(pair);
    }

    @Test
    void client_badModulus_isRejected() {
        assertKeyRejected(
                PaillierCheck.MODULUS_SIZE, m -> m.setModulus(PUBLIC.encode().substring(0, 256)));
        assertKeyRejected(PaillierCheck.MODULUS_SMALL_FACTOR, m -> m.setModulus(Fixtures.field(N.clearBit(0), 384)));
        assertKeyRejected(PaillierCheck.MODULUS_ROOT, m -> m.setRoots(flip(m.getRoots(), 383)));
    }

    @Test
    void client_invalidCiphertexts_areRejected() {
        for (Fixtures.Invalid invalid : Fixtures.invalidCiphertexts()) {
            assertKeyRejected(invalid.check(), m -> m.setEncryptedShare(invalid.bytes()));
        }
        SetupPairs.Builder pairs =
                SetupPairs.newBuilder().setPointCommitment(zeros(32)).setRangePairs(splice(PAIRS, 0, zeros(768)));
        assertAborts(
                PaillierCheck.CIPHERTEXT_RANGE, () -> deliver(sendKey(m -> m).next(), pairs));
    }

    @Test
    void client_shareOutOfRange_isRejected() {
        // It is right mod q, so the PDL proof holds.
        Ciphertext large = Fixtures.plus(PROVER.statement(), GROUP.order().shiftLeft(2));
        PdlProof.Verifier pdl = pdl(ClientSetup.shift(GROUP, PUBLIC, large));
        ByteString point = new PdlProof.Prover(KEY, SHARE, pdl.query(), RANDOM).point();

        assertAborts(PaillierCheck.RANGE_SUM_CIPHERTEXT, () -> answer(large, pdl, point, point));
    }

    @Test
    void client_pointComputedAfterQueryWasOpened_isRejected() {
        ByteString right = new PdlProof.Prover(KEY, SHARE, PDL.query(), RANDOM).point();

        assertAborts(LindellCheck.LINDELL_POINT_OPENING, () -> answer(PROVER.statement(), PDL, flip(right, 0), right));
    }

    @Test
    void client_encryptedSharePlusOne_isRejected() {
        PdlProof.Verifier cheated = pdl(Fixtures.plus(SHIFTED, BigInteger.ONE));
        ByteString point = new PdlProof.Prover(KEY, SHARE, cheated.query(), RANDOM).point();

        assertAborts(PaillierCheck.PDL_POINT, () -> answer(PROVER.statement(), cheated, point, point));
    }

    @Test
    void server_malformedStart_isRejected() {
        assertAborts(MessageCheck.LENGTH, () -> deliver(new ServerSetup(AGREEMENT, 3072).start(), ByteString.EMPTY));
        ByteString honest = SetupStart.newBuilder()
                .setChallengeCommitment(CHALLENGE.digest())
                .build()
                .toByteString();
        Random random = new Random(SEED);
        for (int kind : new int[] {1, 4, 1, 4}) {
            ByteString damaged = Tampering.mutate(honest, kind, random);
            assertThrows(Abort.class, () -> deliver(new ServerSetup(AGREEMENT, 3072).start(), damaged));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4})
    void laterMessage_damaged_abortsOrGivesTheHonestResult(int damaged) throws Exception {
        Random random = new Random(SEED + damaged);
        int aborts = 0;
        for (int kind : new int[] {1, 3, 4}) {
            Step<ByteString> step = new ClientSetup(AGREEMENT, 3072).start();
            ByteString commitment =
                    SetupStart.parseFrom(step.messageFor(Roster.BOB)).getChallengeCommitment();
            List<Round<ByteString>> parties = Arrays.asList(
                    step.next(), new ServerSetup(AGREEMENT, 3072).new AwaitQuery(KEY, PROVER, commitment));
            ByteString message = HONEST_KEY.toByteString();
            try {
                for (int hop = 0; hop < 5; hop++) {
                    step = deliver(
                            parties.get(hop % 2), hop == damaged ? Tampering.mutate(message, kind, random) : message);
                    if (hop < 4) {
                        message = step.messageFor(hop % 2 == 0 ? Roster.BOB : Round.CLIENT);
                    }
                    if (hop < 3) {
                        parties.set(hop % 2, step.next());
                    }
                }
                // Half of the range proof's ciphertexts are never opened.
                assertEquals(
                        SHIFTED.encode(),
                        StoredClientKey.parseFrom(step.result()).getShiftedShare());
            } catch (Abort expected) {
                aborts++;
            }
        }
        assertTrue(aborts >= 2);
    }

    @Test
    void server_beforeTheQuery_sendsNoCiphertextButItsShare() throws Exception {
        // A query made from any other would turn the PDL check, which locks nothing, into a test of its plaintext.
        ByteString sent = deliver(
                        new ServerSetup(AGREEMENT, 3072).start(),
                        SetupStart.newBuilder().setChallengeCommitment(CHALLENGE.digest()))
                .messageFor(Round.CLIENT);

        SetupKey message = SetupKey.parseFrom(sent);
        SetupKey allowed = SetupKey.newBuilder()
                .setModulus(message.getModulus())
                .setEncryptedShare(message.getEncryptedShare())
                .setRoots(message.getRoots())
                .build();
        assertEquals(allowed.getSerializedSize(), sent.size());
    }

    @Test
    void server_challengeOtherThanCommitted_isRejected() throws Abort {
        Step<ByteString> step = sendQuery(m -> m);

        assertAborts(LindellCheck.LINDELL_CHALLENGE_OPENING, () -> open(step, flip(zeros(10))));
    }

    @Test
    void server_invalidQuery_isRejected() {
        for (Fixtures.Invalid invalid : Fixtures.invalidCiphertexts()) {
            assertAborts(invalid.check(), () -> sendQuery(m -> m.setQuery(invalid.bytes())));
        }
    }

    @Test
    void server_queryOtherThanCommitted_isRejected() throws Abort {
        Step<ByteString> step = sendQuery(m -> m.setQueryCommitment(flip(QUERY.digest())));

        assertAborts(LindellCheck.LINDELL_QUERY_OPENING, () -> open(step, zeros(10)));
    }

    @Test
    void server_dishonestQuery_isAnsweredButItsPointNeverOpened() throws Abort {
        // The second decrypts to zero, whose point is the identity. An early abort there would be an oracle.
        for (Ciphertext query : List.of(SHIFTED, Fixtures.encrypt(BigInteger.ZERO))) {
            Step<ByteString> step = sendQuery(m -> m.setQuery(query.encode()));

            assertAborts(PaillierCheck.PDL_PLAINTEXT, () -> open(step, zeros(10)));
        }
    }

    @Test
    void modulusSizes_arePinned() {
        List<Integer> sizes = List.of(Curve.P256, Curve.SECP256K1, Curve.P384, Curve.P521).stream()
                .map(curve -> ((LindellSuite) Suites.of(Scheme.LINDELL)).modulusBits(Group.of(curve)))
                .toList();

        assertEquals(List.of(3072, 3072, 4096, 4096), sizes);
        assertTrue(Suites.find("lindell/1").orElseThrow().isSlowToCreate());
    }

    @Test
    void benchmarkSuite_isUnknownToClientsAndServers() {
        LindellSuite small = LindellSuite.forBenchmarksOnly();

        assertEquals(2048, small.modulusBits(GROUP));
        assertTrue(Suites.find(small.id()).isEmpty());
        assertThrows(
                SigningException.class,
                () -> Suites.read(Simulation.twoParty(small, Curve.P256).key().describe()));
    }

    private static PdlProof.Verifier pdl(Ciphertext shifted) {
        return new PdlProof.Verifier(GROUP, new AffineMap(PUBLIC, shifted, 32), RANDOM);
    }

    private static void assertKeyRejected(Check check, UnaryOperator<SetupKey.Builder> change) {
        assertAborts(check, () -> sendKey(change));
    }

    private static Step<ByteString> sendKey(UnaryOperator<SetupKey.Builder> change) throws Abort {
        return deliver(new ClientSetup(AGREEMENT, 3072).start().next(), change.apply(HONEST_KEY.toBuilder()));
    }

    /** Plays the server's last two messages to a client that has made this query about this share. */
    private static void answer(Ciphertext share, PdlProof.Verifier pdl, ByteString committed, ByteString opened)
            throws Abort {
        Commitment commitment = Commitment.to(Labels.pdlPoint(SID), RANDOM, committed);
        Step<ByteString> step = deliver(
                new ClientSetup(AGREEMENT, 3072).new AwaitPairs(PUBLIC, share, pdl, QUERY),
                SetupPairs.newBuilder().setPointCommitment(commitment.digest()).setRangePairs(PAIRS));
        SetupOpenings openings = Decode.message(SetupOpenings.parser(), step.messageFor(Roster.BOB));
        deliver(
                step.next(),
                SetupAnswers.newBuilder()
                        .setPoint(opened)
                        .setSalt(commitment.salt())
                        .setRangeAnswers(PROVER.answer(openings.getChallenge())));
    }

    private static Step<ByteString> sendQuery(UnaryOperator<SetupQuery.Builder> change) throws Abort {
        return deliver(
                new ServerSetup(AGREEMENT, 3072).new AwaitQuery(KEY, PROVER, CHALLENGE.digest()),
                change.apply(
                        SetupQuery.newBuilder().setQuery(PDL.query().encode()).setQueryCommitment(QUERY.digest())));
    }

    private static void open(Step<ByteString> step, ByteString challenge) throws Abort {
        deliver(
                step.next(),
                SetupOpenings.newBuilder()
                        .setChallenge(challenge)
                        .setChallengeSalt(CHALLENGE.salt())
                        .setFactor(PDL.factor())
                        .setMask(PDL.mask())
                        .setQuerySalt(QUERY.salt()));
    }

    private static Step<ByteString> deliver(Round<ByteString> round, MessageLite.Builder message) throws Abort {
        return deliver(round, message.build().toByteString());
    }

    private static Step<ByteString> deliver(Round<ByteString> round, ByteString message) throws Abort {
        return round.receive(Map.of(round.senders().iterator().next(), message));
    }
}
