package dev.halfkey.internal.ot.tree;

import static dev.halfkey.internal.ot.OtFixtures.eachField;
import static dev.halfkey.internal.ot.OtFixtures.item;
import static dev.halfkey.internal.ot.OtFixtures.run;
import static dev.halfkey.internal.ot.OtFixtures.seeded;
import static dev.halfkey.testing.Expect.abort;
import static dev.halfkey.testing.Expect.flip;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.halfkey.Curve;
import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.ot.OtFixtures;
import dev.halfkey.internal.ot.OtFixtures.Forest;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.MessageCheck;
import dev.halfkey.proto.dkls.Trees;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PuncturedTreesTest {
    private final Forest forest = forest(Curve.P256);
    private final Trees message = forest.grown().message();

    /** Alice's four choices for tree i are the bits of i, so the first sixteen trees cover every case. */
    private static Forest forest(Curve curve) {
        Transcript sid = run(curve, "trees");
        byte[] omega = new byte[sid.level().kappa() / 8];
        for (int tree = 0; tree < 2 * omega.length; tree++) {
            omega[tree / 2] |= (byte) ((tree & 15) << (4 * (tree & 1)));
        }
        return Forest.grow(sid, omega, seeded(1));
    }

    @ParameterizedTest
    @MethodSource(OtFixtures.WIDTHS)
    void puncture_everyChoice_givesAllSeedsButTheOneAtDelta(Curve curve) throws Abort {
        Forest trees = forest(curve);
        PuncturedTrees.Punctured alice = trees.puncture(trees.grown().message());
        int width = alice.delta().length;
        Set<ByteString> seeds = new HashSet<>();
        for (int tree = 0; tree < 2 * width; tree++) {
            int missing = (alice.delta()[tree / 2] >> (4 * (tree & 1))) & 15;
            // The first level decides the top bit, and the missing node is on the side that she did not choose.
            assertEquals(~Integer.reverse(tree) >>> 28, missing);
            for (int y = 0; y < 16; y++) {
                ByteString seed = item(trees.grown().seeds(), 16 * tree + y, width);
                assertEquals(y != missing, seed.equals(item(alice.seeds(), 16 * tree + y, width)));
                seeds.add(seed);
            }
        }
        assertEquals(32 * width, seeds.size());
    }

    @Test
    void puncture_bothSumsOfALevelAltered_isRejected() {
        for (int transfer : new int[] {0, 1, 2, 3, 127}) {
            ByteString sums = flip(flip(message.getLevelSums(), 32 * transfer), 32 * transfer + 16);
            abort(
                    TreeCheck.TREE_LEAVES,
                    () -> forest.puncture(message.toBuilder().setLevelSums(sums).build()));
        }
    }

    @Test
    void puncture_alteredTags_isRejected() {
        Trees sums =
                message.toBuilder().setTagSums(flip(message.getTagSums(), -1)).build();
        Trees hashes = message.toBuilder()
                .setTagHashes(flip(message.getTagHashes(), -1))
                .build();
        abort(TreeCheck.TREE_LEAVES, () -> forest.puncture(sums));
        abort(TreeCheck.TREE_LEAVES, () -> forest.puncture(hashes));
    }

    @Test
    void puncture_treesOfAnotherRun_isRejected() {
        Forest other = new Forest(run(Curve.P256, "other"), forest.grown(), forest.omega(), forest.chosenKeys());
        abort(TreeCheck.TREE_LEAVES, () -> other.puncture(message));
    }

    @Test
    void puncture_listOfWrongLength_isRejected() {
        for (Trees altered : eachField(message, OtFixtures::wrongLengths)) {
            abort(MessageCheck.LENGTH, () -> forest.puncture(altered));
        }
    }
}
