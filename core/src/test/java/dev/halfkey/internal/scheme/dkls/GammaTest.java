package dev.halfkey.internal.scheme.dkls;

import static dev.halfkey.internal.ot.OtFixtures.overwrite;
import static dev.halfkey.internal.ot.OtFixtures.seeded;
import static dev.halfkey.testing.Expect.abort;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.halfkey.Curve;
import dev.halfkey.internal.ecdsa.Ecdsa;
import dev.halfkey.internal.gilboa.GilboaReceiver;
import dev.halfkey.internal.gilboa.GilboaSender;
import dev.halfkey.internal.gilboa.MaskedInput;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.ot.Pads;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Check;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.simulation.Simulation;
import dev.halfkey.proto.dkls.SignResponse;
import dev.halfkey.proto.dkls.SignTicket;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The two consistency checks, which are keys and not comparisons. These tests know both parties' secrets. */
class GammaTest {
    private static final Group GROUP = Group.of(Curve.P256);
    private static final Scalar X = GROUP.randomScalar(seeded(9));

    private Attempt attempt;
    private BobTicket.Secrets bob;
    private List<Scalar> deltas;

    @BeforeEach
    void issueTicket() throws Abort {
        attempt = new Attempt(
                Simulation.twoParty(new DklsSuite(), Curve.P256).importKey(X.add(GROUP.zero()), new byte[32]));
        bob = attempt.ticket.secrets;
        deltas = Decode.scalars(GROUP, attempt.offer.getDeltas(), 2);
    }

    /** Returns Bob's honest input to a multiplication. */
    private Scalar input(int instance) {
        return deltas.get(instance).subtract(GilboaReceiver.correction(instance, GROUP.zero(), bob.extension()));
    }

    @ParameterizedTest
    @CsvSource({"0, 0, true, true", "1, 0, false, false", "0, 1, true, false"})
    void respond_bobAddsToHisInputs_hidesTheResponseUnderOtherPoints(
            int error0, int error1, boolean sameGamma1, boolean sameGamma2) throws Abort {
        ByteString shifted = overwrite(
                attempt.offer.getDeltas(),
                0,
                deltas.get(0).add(GROUP.scalar(error0)).encode());
        shifted = overwrite(shifted, 32, deltas.get(1).add(GROUP.scalar(error1)).encode());
        SignTicket ticket = attempt.offer.toBuilder().setDeltas(shifted).build();
        Opened alice = new Opened(attempt, ticket);
        GilboaReceiver multiplier =
                new GilboaReceiver(alice.sid, bob.extension().finish(alice.sid));
        Scalar t0B = multiplier.multiply(MaskedInput.decode(GROUP, alice.response.getNonceProduct()));
        Scalar t1B = multiplier.multiply(MaskedInput.decode(GROUP, alice.response.getKeyProduct()));

        // Alice's shares follow from Bob's and the products, and her response really is hidden under these points.
        Scalar xA = X.multiply(input(1).multiply(bob.kB()).invert());
        Scalar t0A = alice.phi
                .add(alice.kA.invert())
                .multiply(input(0).add(GROUP.scalar(error0)))
                .subtract(t0B);
        Scalar t1A = xA.multiply(alice.kA.invert())
                .multiply(input(1).add(GROUP.scalar(error1)))
                .subtract(t1B);
        Point q = attempt.key.clientShare().publicKey();
        Point gamma1 = GROUP.multiplyBase(GROUP.one().add(alice.phi.multiply(alice.kA)))
                .subtract(alice.nonce.multiply(t0A));
        Point gamma2 = q.multiply(t0A).subtract(GROUP.multiplyBase(t1A));
        Scalar r = Ecdsa.r(alice.nonce);
        Scalar share = Ecdsa.m(attempt.request, r).multiply(t0A).add(r.multiply(t1A));
        assertEquals(
                alice.phi.add(alice.sid.hash("gamma1").add(gamma1).toScalar()),
                Decode.scalar(GROUP, alice.response.getEtaPhi()));
        assertEquals(
                share.add(alice.sid.hash("gamma2").add(gamma2).toScalar()),
                Decode.scalar(GROUP, alice.response.getEtaS()));

        // Bob misses Gamma2 even if he is given phi.
        Scalar tau = t0B.subtract(alice.phi.multiply(bob.kBInverse()));
        assertEquals(sameGamma1, gamma1.equals(alice.nonce.multiply(t0B)));
        assertEquals(sameGamma2, gamma2.equals(GROUP.multiplyBase(t1B).subtract(q.multiply(tau))));
    }

    /** {@code t0_B = a (y - delta) - t0_A(0)}, so an Alice who knows y can make it zero. */
    @Test
    void redeem_gammaIsTheIdentity_locksTheKey() throws Abort {
        Opened alice = new Opened(attempt, attempt.offer);
        Scalar a = multiply(alice, GROUP.zero())
                .share()
                .multiply(input(0).subtract(deltas.get(0)).invert());
        SignResponse response = alice.response.toBuilder()
                .setNonceProduct(multiply(alice, a).message())
                .build();

        Abort abort = abort(DklsCheck.DKLS_GAMMA, () -> attempt.redeem(response));

        assertEquals(Check.Consequence.LOCK_KEY, abort.check().consequence());
    }

    @Test
    void redeem_aliceMultipliesAnotherInput_failsAtTheSignature() throws Abort {
        Opened alice = new Opened(attempt, attempt.offer);
        SignResponse response = alice.response.toBuilder()
                .setNonceProduct(multiply(alice, GROUP.one()).message())
                .build();
        abort(DklsCheck.DKLS_SIGNATURE, () -> attempt.redeem(response));
    }

    private GilboaSender.Product multiply(Opened alice, Scalar a) throws Abort {
        Pads.Sender pads = AliceSetup.of(attempt.key.clientSetup(), GROUP)
                .extension()
                .extend(bob.pre(), attempt.offer.getExtension(), alice.sid);
        return new GilboaSender(alice.sid, pads).multiply(a, deltas.get(0), seeded(2));
    }
}
