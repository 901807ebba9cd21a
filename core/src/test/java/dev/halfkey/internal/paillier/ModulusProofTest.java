package dev.halfkey.internal.paillier;

import static dev.halfkey.internal.paillier.Fixtures.GROUP;
import static dev.halfkey.internal.paillier.Fixtures.KEY;
import static dev.halfkey.internal.paillier.Fixtures.PUBLIC;
import static dev.halfkey.internal.paillier.Fixtures.RANDOM;
import static dev.halfkey.internal.paillier.Fixtures.WORKERS;
import static dev.halfkey.testing.Tampering.assertAborts;
import static dev.halfkey.testing.Tampering.flip;
import static dev.halfkey.testing.Tampering.splice;
import static dev.halfkey.testing.Tampering.zeros;
import static java.math.BigInteger.ONE;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.halfkey.Curve;
import dev.halfkey.internal.hash.Fields;
import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.MessageCheck;
import dev.halfkey.shaded.protobuf.ByteString;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ModulusProofTest {
    private static final Transcript SID = sid(GROUP, 0);
    private static final ByteString ROOTS = ModulusProof.prove(SID, KEY, RANDOM, WORKERS);

    @Test
    void verify_honestProof_holdsOnlyInItsOwnRun() throws Abort {
        ModulusProof.verify(SID, PUBLIC, ROOTS);

        assertAborts(PaillierCheck.MODULUS_ROOT, () -> ModulusProof.verify(sid(GROUP, 1), PUBLIC, ROOTS));
    }

    @Test
    void rootCount_isSixteenthOfKappa() {
        List<Integer> counts = List.of(Curve.P256, Curve.P384, Curve.P521).stream()
                .map(curve ->
                        ModulusProof.challenges(sid(Group.of(curve), 0), PUBLIC).size())
                .toList();

        assertEquals(List.of(8, 12, 16), counts);
    }

    @Test
    void verify_wrongLastRoot_isRejected() {
        assertAborts(PaillierCheck.MODULUS_ROOT, () -> ModulusProof.verify(SID, PUBLIC, flip(ROOTS)));
    }

    @Test
    void verify_wrongNumberOfRoots_isRejected() {
        for (ByteString roots : List.of(ByteString.EMPTY, ROOTS.substring(0, 7 * 384), ROOTS.concat(zeros(384)))) {
            assertAborts(MessageCheck.LENGTH, () -> ModulusProof.verify(SID, PUBLIC, roots));
        }
    }

    @Test
    void verify_rootThatIsNoUnit_isRejected() {
        for (Fixtures.Invalid invalid : Fixtures.invalidUnits()) {
            assertAborts(invalid.check(), () -> ModulusProof.verify(SID, PUBLIC, splice(ROOTS, 384, invalid.bytes())));
        }
    }

    @Test
    void verify_smallFactor_isRejected() {
        // 65521 is the last prime below 2^16.
        for (int factor : new int[] {2, 3, 65521}) {
            PaillierPublicKey key = modulusWithFactor(BigInteger.valueOf(factor));

            assertAborts(PaillierCheck.MODULUS_SMALL_FACTOR, () -> ModulusProof.verify(SID, key, ROOTS));
        }
    }

    @Test
    void verify_squareFactor_isRejectedThoughRootsAreRightModuloThePrime() {
        BigInteger p = Fixtures.factor();
        PaillierPublicKey key = new PaillierPublicKey(p.pow(2));
        // y^(p^2) = y mod p, so y itself is the best root there is.
        ByteString roots = ByteString.copyFrom(
                ModulusProof.challenges(SID, key).stream().map(key::encodeUnit).toList());

        assertAborts(PaillierCheck.MODULUS_ROOT, () -> ModulusProof.verify(SID, key, roots));
    }

    @Test
    void verify_challengeSharesFactorWithModulus_isRejected() {
        // So many factors just above 2^16 that one run in fifty has a challenge divisible by one of them.
        BigInteger product = ONE;
        BigInteger prime = ONE.shiftLeft(16);
        for (int i = 0; i < 180; i++) {
            prime = prime.nextProbablePrime();
            product = product.multiply(prime);
        }
        PaillierPublicKey key = modulusWithFactor(product);
        Transcript unlucky = IntStream.range(0, 5000)
                .mapToObj(i -> sid(GROUP, i))
                .filter(sid -> ModulusProof.challenges(sid, key).stream()
                        .anyMatch(y -> !y.gcd(key.n()).equals(ONE)))
                .findFirst()
                .orElseThrow();

        assertAborts(PaillierCheck.MODULUS_CHALLENGE_UNIT, () -> ModulusProof.verify(unlucky, key, ROOTS));
    }

    /** Returns a 3072-bit multiple of the factor, whose cofactor has no small factor. */
    private static PaillierPublicKey modulusWithFactor(BigInteger factor) {
        BigInteger cofactor = BigInteger.valueOf(3).shiftLeft(3070).divide(factor);
        while (Primes.hasSmallFactor(cofactor)) {
            cofactor = cofactor.add(ONE);
        }
        return new PaillierPublicKey(factor.multiply(cofactor));
    }

    private static Transcript sid(Group group, int run) {
        return Transcript.of(group, Fields.tagged(group, "test").add(run));
    }
}
