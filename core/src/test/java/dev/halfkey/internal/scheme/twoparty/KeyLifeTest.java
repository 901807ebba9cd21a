package dev.halfkey.internal.scheme.twoparty;

import static dev.halfkey.internal.simulation.Network.Phase.CREATE;
import static dev.halfkey.internal.simulation.Network.Phase.REFRESH;
import static dev.halfkey.testing.Tampering.assertAborts;
import static dev.halfkey.testing.Tampering.flip;
import static dev.halfkey.testing.Tampering.fromClient;
import static dev.halfkey.testing.Tampering.fromServer;
import static dev.halfkey.testing.Tampering.zeros;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Check;
import dev.halfkey.internal.protocol.ClientShare;
import dev.halfkey.internal.protocol.MessageCheck;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.ServerShare;
import dev.halfkey.internal.protocol.Share;
import dev.halfkey.internal.simulation.Simulation;
import dev.halfkey.proto.twoparty.ImportOpening;
import dev.halfkey.proto.twoparty.RefreshOpening;
import dev.halfkey.proto.twoparty.RefreshReply;
import dev.halfkey.proto.twoparty.StoredHalf;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.testing.Expect;
import java.security.SecureRandom;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Import, refresh, storage and recombination. */
class KeyLifeTest {
    private static final BareSuite SUITE = new BareSuite(KeySetup.NONE);
    private static final Group GROUP = Group.of(Curve.P256);
    private static final byte[] CHAIN_CODE = flip(zeros(32)).toByteArray();
    private final Simulation pair = Simulation.twoParty(SUITE, Curve.P256);

    @Test
    void import_extremeKeys_recombine() throws Abort {
        for (Scalar x : List.of(GROUP.one(), GROUP.one().negate())) {
            pair.importKey(x, CHAIN_CODE).restart();

            assertEquals(Optional.of(x), recombine(pair.clientShare(), pair.serverShare(Roster.BOB)));
            assertArrayEquals(CHAIN_CODE, pair.serverShare(Roster.BOB).chainCode());
        }
    }

    @Test
    void import_zeroKeyOrShortChainCode_isBadInput() {
        assertBadInput(() -> pair.importKey(GROUP.zero(), CHAIN_CODE));
        assertBadInput(() -> pair.importKey(GROUP.one(), new byte[31]));
    }

    @Test
    void import_badProof_isRejected() {
        assertImportRejected(TwoPartyCheck.IMPORT_PROOF, m -> m.setProof(flip(m.getProof())));
    }

    @Test
    void import_sharesThatMissPublicKey_areRejected() {
        assertImportRejected(TwoPartyCheck.IMPORT_PUBLIC_KEY, m -> m.setServerShare(flip(m.getServerShare())));
        assertImportRejected(TwoPartyCheck.IMPORT_PUBLIC_KEY, m -> m.setServerShare(zeros(32)));
        assertImportRejected(TwoPartyCheck.IMPORT_PUBLIC_KEY, m -> m.setPublicKey(flip(m.getPublicKey(), 0)));
    }

    @Test
    void import_malformedFields_areRejected() {
        ByteString q = ByteString.copyFrom(GROUP.order().toByteArray()).substring(1);
        assertImportRejected(MessageCheck.SCALAR, m -> m.setServerShare(q));
        assertImportRejected(
                MessageCheck.POINT, m -> m.setServerShare(zeros(32)).setPublicKey(zeros(33)));
        assertImportRejected(MessageCheck.LENGTH, m -> m.setChainCode(zeros(31)));
    }

    @Test
    void import_alteredChainCode_failsConfirmation() {
        assertImportRejected(TwoPartyCheck.SERVER_CONFIRMATION, m -> m.setChainCode(zeros(32)));
    }

    @Test
    void refresh_keepsKeyAndRetiresShares() throws Abort {
        Scalar x = GROUP.scalar(7);
        ClientShare oldClient = pair.importKey(x, CHAIN_CODE).clientShare();
        ServerShare oldServer = pair.serverShare(Roster.BOB);

        ClientShare client = pair.refresh().restart().clientShare();
        ServerShare server = pair.serverShare(Roster.BOB);

        assertEquals(Optional.of(x), recombine(client, server));
        assertArrayEquals(CHAIN_CODE, client.chainCode());
        assertNotEquals(oldClient.confirmation(), client.confirmation());
        assertEquals(Optional.empty(), recombine(oldClient, server));
        assertEquals(Optional.empty(), recombine(client, oldServer));
        assertEquals(Optional.of(x), recombine(oldClient, oldServer));
        assertEquals(Optional.empty(), SUITE.recombine(pair.key(), client, List.of()));
    }

    @Test
    void refresh_seedOtherThanCommitted_isRejected() throws Abort {
        pair.create()
                .tap(fromClient(
                        REFRESH, 1, RefreshOpening.parser(), m -> m.toBuilder().setSeed(flip(m.getSeed()))));

        assertAborts(TwoPartyCheck.REFRESH_OPENING, pair::refresh);
    }

    @Test
    void refresh_badServerSeed_isRejected() throws Abort {
        pair.create()
                .tap(fromServer(
                        REFRESH, 0, RefreshReply.parser(), m -> m.toBuilder().setSeed(flip(m.getSeed()))));
        assertAborts(TwoPartyCheck.SERVER_CONFIRMATION, pair::refresh);

        pair.tap(
                fromServer(REFRESH, 0, RefreshReply.parser(), m -> m.toBuilder().clearSeed()));
        assertAborts(MessageCheck.LENGTH, pair::refresh);
    }

    @Test
    void decode_otherPartysOrDamagedShare_isRejected() throws Exception {
        Share client = pair.create().clientShare();
        StoredHalf stored = StoredHalf.parseFrom(client.encode());
        byte[] damaged =
                stored.toBuilder().setSecret(flip(stored.getSecret())).build().toByteArray();

        assertAborts(TwoPartyCheck.STORED_HALF, () -> SUITE.serverShare(pair.key(), client.encode()));
        assertAborts(TwoPartyCheck.STORED_HALF, () -> SUITE.clientShare(pair.key(), damaged));
        assertAborts(MessageCheck.LENGTH, () -> SUITE.clientShare(pair.key(), new byte[0]));
    }

    @Test
    void keyHalf_printsNoSecret() throws Abort {
        assertEquals(
                "KeyHalf[party 0]",
                ((TwoPartyShare) pair.create().clientShare()).half().toString());
    }

    @Test
    void checkRoster_anythingButClientAndOneServer_isBadInput() {
        assertBadInput(() -> new Simulation(SUITE, Curve.P256, 3, 2, true, new SecureRandom(), Runnable::run));
        assertBadInput(() -> new Simulation(SUITE, Curve.P256, 2, 2, false, new SecureRandom(), Runnable::run));
    }

    private Optional<Scalar> recombine(ClientShare client, ServerShare server) {
        return SUITE.recombine(pair.key(), client, List.of(server));
    }

    private void assertImportRejected(Check check, UnaryOperator<ImportOpening.Builder> change) {
        pair.tap(fromClient(CREATE, 1, ImportOpening.parser(), m -> change.apply(m.toBuilder())));
        assertAborts(check, () -> pair.importKey(GROUP.scalar(7), CHAIN_CODE));
    }

    private static void assertBadInput(Executable call) {
        Expect.error(ErrorCode.BAD_INPUT, call);
    }
}
