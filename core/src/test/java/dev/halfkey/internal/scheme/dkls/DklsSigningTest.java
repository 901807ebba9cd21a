package dev.halfkey.internal.scheme.dkls;

import static dev.halfkey.internal.scheme.dkls.Attempt.assertValid;
import static dev.halfkey.internal.scheme.dkls.Attempt.newKey;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.Hash;
import dev.halfkey.internal.derive.KeyPath;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.ot.extension.Shape;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.Setup;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.internal.simulation.Simulation;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.testing.Keys;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DklsSigningTest {
    private static final int FRAMING = 200;
    private static final ByteString DIGEST = ByteString.copyFrom(new byte[32]);

    @ParameterizedTest
    @CsvSource({"P-256, 72000", "secp256k1, 72000", "P-384, 134500", "P-521, 238500"})
    void sign_warmConnection_verifiesAndKeepsToItsBytes(String curve, int budget) throws Abort {
        Simulation key = newKey(Curve.forName(curve)).connect();
        AtomicInteger bytes = new AtomicInteger();
        key.tap((hop, message) -> {
            bytes.addAndGet(message.size());
            return message;
        });
        for (byte i = 0; i < 3; i++) {
            SignRequest request = key.request(new byte[] {i});
            assertValid(request, key.sign(request));
            assertTrue(bytes.get() + FRAMING <= budget, bytes + " bytes");
            bytes.set(0);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "P-256, 128, 144, 1168, 96",
        "secp256k1, 128, 144, 1168, 96",
        "P-384, 192, 208, 1488, 128",
        "P-521, 256, 272, 1936, 164"
    })
    void shape_ofEachCurve_isPinned(String curve, int kappa, int sigma, int rows, int padLength) {
        Shape shape = OtSetup.shape(Group.of(Curve.forName(curve)));
        assertEquals(
                List.of(kappa, sigma, rows, padLength),
                List.of(shape.kappa(), shape.checkRows(), shape.rows(), shape.padLength()));
    }

    @Test
    void sign_zeroDigestUnderRootAndChild_verifies() throws Abort {
        Simulation key = newKey(Curve.SECP256K1);
        for (KeyPath path : List.of(KeyPath.ROOT, KeyPath.parse("m/0/7"))) {
            SignRequest request = Keys.request(key.clientShare(), null, DIGEST, path);
            assertValid(request, key.sign(request));
        }
    }

    @Test
    void redeem_ticketsOutOfOrderAfterACollection_allSign() throws Abort {
        Simulation key = newKey(Curve.P256);
        List<Attempt> attempts = List.of(new Attempt(key), new Attempt(key), new Attempt(key));
        attempts.get(1).assertCompletes();
        System.gc();
        attempts.get(2).assertCompletes();
        attempts.get(0).assertCompletes();
    }

    @Test
    void respond_sameRandomnessForAnotherRequest_givesAnotherNonce() throws Abort {
        Attempt attempt = new Attempt(newKey(Curve.P256));
        Set<ByteString> points = new HashSet<>();
        Set<ByteString> nonces = new HashSet<>();
        List<SignRequest> requests = List.of(
                attempt.request,
                attempt.request,
                Keys.request(attempt.key.clientShare(), Hash.SHA256, DIGEST, KeyPath.ROOT),
                Keys.request(attempt.key.clientShare(), null, DIGEST, KeyPath.ROOT),
                Keys.request(attempt.key.clientShare(), null, DIGEST, KeyPath.parse("m/1")));
        for (SignRequest request : requests) {
            attempt.request = request;
            Opened opened = new Opened(attempt, attempt.offer);
            points.add(opened.response.getPoint());
            nonces.add(ByteString.copyFrom(opened.nonce.encode()));
        }
        assertEquals(1, points.size());
        assertEquals(4, nonces.size());
    }

    @Test
    void respond_sameTicketTwice_drawsEverySecretAgain() throws Abort {
        Attempt attempt = new Attempt(newKey(Curve.P256));
        var first = attempt.respond();
        var second = attempt.respond();
        assertNotEquals(first.getNonce(), second.getNonce());
        assertNotEquals(first.getPoint(), second.getPoint());
        assertNotEquals(first.getKeyProduct().getEta(), second.getKeyProduct().getEta());
    }

    @Test
    void issueTicket_wrongKindOfSetup_isRefused() throws Abort {
        Simulation key = newKey(Curve.P256);
        for (Setup setup : List.of(Setup.NONE, key.clientSetup())) {
            assertThrows(
                    IllegalArgumentException.class,
                    () -> key.serverShare(Roster.BOB).issueTicket(key.context(Roster.BOB), setup));
        }
        Setup setup = key.clientSetup();
        assertThrows(IllegalArgumentException.class, () -> AliceSetup.of(setup, Group.of(Curve.SECP256K1)));
    }
}
