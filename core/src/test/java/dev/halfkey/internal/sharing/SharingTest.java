package dev.halfkey.internal.sharing;

import static dev.halfkey.internal.scheme.threshold.Fixtures.RANDOM;
import static dev.halfkey.internal.scheme.threshold.Fixtures.assertAborts;
import static dev.halfkey.internal.scheme.threshold.Fixtures.parties;
import static dev.halfkey.internal.scheme.threshold.Fixtures.range;
import static dev.halfkey.internal.scheme.threshold.Fixtures.subsets;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.shaded.protobuf.ByteString;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SharingTest {
    private static final Group GROUP = Group.of(Curve.P256);
    private static final Roster ROSTER = parties(Curve.P256, 4, 3, true).key().roster();

    @Test
    void coefficient_anyCommittee_matchesTheTextbookFormula() {
        Random random = new Random(1);
        BigInteger q = GROUP.order();
        for (int size = 1; size <= Roster.MAX_PARTIES; size++) {
            List<Integer> parties = choose(size, random).parties();
            Lagrange lagrange = Lagrange.atZero(GROUP, parties);
            for (int i = 0; i < size; i++) {
                BigInteger lambda = BigInteger.ONE;
                for (int other : parties) {
                    if (other != parties.get(i)) {
                        BigInteger gap = BigInteger.valueOf(other - parties.get(i));
                        lambda = lambda.multiply(BigInteger.valueOf(other + 1)).multiply(gap.modInverse(q));
                    }
                }
                assertEquals(lambda.mod(q), lagrange.coefficient(i).toBigIntegerVartime());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 7, 15})
    void open_pointShares_givesTheConstantAndNoticesAnyOneChange(int degree) {
        Random random = new Random(degree);
        for (int trial = 0; trial < 15 / degree; trial++) {
            Committee committee = choose(2 * degree + 1, random);
            PolynomialCommitment f = Polynomial.random(GROUP, degree, RANDOM).commit();
            List<Point> shares = committee.parties().stream().map(f::at).toList();
            PointShares opener = new PointShares(GROUP, committee, degree);

            assertTrue(opener.areConsistentVartime(shares));
            assertEquals(f.constant(), opener.openVartime(shares));
            assertTrue(opener.openToVartime(shares, f.constant()));
            assertFalse(opener.openToVartime(shares, f.constant().negate()));
            for (int i = 0; i < shares.size(); i++) {
                List<Point> changed = new ArrayList<>(shares);
                changed.set(i, shares.get(i).add(GROUP.generator()));
                assertFalse(opener.areConsistentVartime(changed));
            }
        }
    }

    @Test
    void interpolate_shares_needsOneMoreThanTheDegree() {
        Scalar secret = GROUP.randomScalar(RANDOM);
        Polynomial f = Polynomial.sharing(secret, 2, RANDOM);
        for (int size = 2; size <= 4; size++) {
            for (List<Integer> parties : subsets(range(5), size)) {
                Scalar found = Lagrange.atZero(GROUP, parties)
                        .interpolate(parties.stream().map(f::at).toList());
                assertEquals(size > 2, found.equals(secret));
            }
        }
        f.wipe();
        assertFalse(secret.isZero());
    }

    /** Index -1 would have the identifier zero. A byte cannot hold q - 1, the only other that would. */
    @ParameterizedTest
    @ValueSource(strings = {"ff", "ff0001", "000104", "80"})
    void decode_partyOffTheRoster_isRejected(String list) {
        assertAborts(SharingCheck.COMMITTEE_KNOWN, () -> Committee.decode(ROSTER, ByteString.fromHex(list)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"000101", "010002"})
    void decode_repeatedOrUnorderedParty_isRejected(String list) {
        assertAborts(SharingCheck.COMMITTEE_ASCENDING, () -> Committee.decode(ROSTER, ByteString.fromHex(list)));
    }

    private static Committee choose(int size, Random random) {
        List<Integer> all = new ArrayList<>(range(Roster.MAX_PARTIES));
        Collections.shuffle(all, random);
        return Committee.of(all.subList(0, size));
    }
}
