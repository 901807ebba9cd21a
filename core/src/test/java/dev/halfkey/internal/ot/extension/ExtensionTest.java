package dev.halfkey.internal.ot.extension;

import static dev.halfkey.internal.ot.OtFixtures.eachField;
import static dev.halfkey.internal.ot.OtFixtures.item;
import static dev.halfkey.internal.ot.OtFixtures.run;
import static dev.halfkey.internal.ot.OtFixtures.seeded;
import static dev.halfkey.testing.Expect.abort;
import static dev.halfkey.testing.Expect.flip;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.halfkey.Curve;
import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.ot.Bits;
import dev.halfkey.internal.ot.OtFixtures;
import dev.halfkey.internal.ot.OtFixtures.Forest;
import dev.halfkey.internal.ot.Pads;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Check;
import dev.halfkey.internal.protocol.MessageCheck;
import dev.halfkey.proto.dkls.Extension;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.SecureRandom;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ExtensionTest {
    private static final int PAD = 96;

    private static final class Pair {
        final SecureRandom random = seeded(1);
        final Shape shape;
        final Transcript pre;
        final Transcript sid;
        final byte[] seeds;
        final byte[] delta;
        final ExtensionSender alice;
        final ExtensionReceiver bob;
        final Extension message;
        final ExtensionReceiver.Pending pending;

        Pair(Curve curve) throws Abort {
            pre = run(curve, "pre");
            sid = run(curve, "sid");
            shape = new Shape(sid.level().kappa(), 1024, PAD);
            Forest forest = Forest.grow(run(curve, "setup"), Bits.random(random, shape.kappa()), random);
            var punctured = forest.puncture(forest.grown().message());
            seeds = forest.grown().seeds();
            delta = punctured.delta();
            alice = new ExtensionSender(shape, punctured);
            bob = new ExtensionReceiver(shape, seeds);
            ExtensionReceiver.Started started = bob.extend(pre, random);
            message = started.message();
            pending = started.pending();
        }

        Pads.Sender check(Extension extension) throws Abort {
            return alice.extend(pre, extension, sid);
        }

        void assertTransfers(Pads.Sender sender, Pads.Receiver receiver) {
            byte[][] pads = new byte[3][Pads.BATCH * PAD];
            for (int batch = 0; batch < shape.transfers() / Pads.BATCH; batch++) {
                sender.derive(batch, pads[0], pads[1]);
                receiver.derive(batch, pads[2]);
                for (int row = 0; row < Pads.BATCH; row++) {
                    int choice = (int) (receiver.choices(batch) >>> row) & 1;
                    assertEquals(item(pads[choice], row, PAD), item(pads[2], row, PAD));
                    assertNotEquals(item(pads[1 - choice], row, PAD), item(pads[2], row, PAD));
                }
            }
        }

        /** Plays Bob with his own choice bits for each tree, and otherwise as well as he can. */
        Extension withChoices(List<byte[]> betas) throws Abort {
            BitMatrix v = new BitMatrix(shape);
            byte[] sums = new Seeds(shape, seeds).expand(pre, v);
            v.transpose();
            int length = shape.columnLength();
            byte[] corrections = new byte[shape.trees() * length];
            for (int tree = 0; tree < shape.trees(); tree++) {
                System.arraycopy(sums, tree * shape.columnWords() * 8, corrections, tree * length, length);
                Bits.xorIf(Bits.ALL, betas.get(tree), 0, corrections, tree * length, length);
            }
            Challenge.Hashed hashed = Challenge.apply(shape, pre, corrections, v, betas.get(0));
            return Extension.newBuilder()
                    .setCorrections(ByteString.copyFrom(corrections))
                    .setChoiceCheck(ByteString.copyFrom(hashed.ofChoices()))
                    .setRowCheck(ByteString.copyFrom(hashed.digest(pre)))
                    .build();
        }
    }

    private static ByteString firstPads(Pads.Sender sender) {
        byte[] zero = new byte[Pads.BATCH * PAD];
        sender.derive(0, zero, new byte[zero.length]);
        return ByteString.copyFrom(zero);
    }

    @ParameterizedTest
    @MethodSource(OtFixtures.WIDTHS)
    void extend_honestBob_givesHimTheChosenPadAlone(Curve curve) throws Abort {
        Pair pair = new Pair(curve);
        pair.assertTransfers(pair.check(pair.message), pair.pending.finish(pair.sid));
    }

    @ParameterizedTest
    @MethodSource(OtFixtures.WIDTHS)
    void finish_matrixCollected_computesItAgain(Curve curve) throws Abort {
        Pair pair = new Pair(curve);
        pair.pending.forgetMatrix();
        pair.assertTransfers(pair.check(pair.message), pair.pending.finish(pair.sid));
    }

    @ParameterizedTest
    @MethodSource(OtFixtures.WIDTHS)
    void extend_otherChoicesInEachTree_isRejected(Curve curve) throws Abort {
        Pair pair = new Pair(curve);
        List<byte[]> betas = IntStream.range(0, pair.shape.trees())
                .mapToObj(tree -> Bits.random(pair.random, pair.shape.rows()))
                .toList();
        pair.check(pair.withChoices(Collections.nCopies(betas.size(), betas.get(0))));
        abort(ExtensionCheck.EXTENSION_CONSISTENCY, () -> pair.check(pair.withChoices(betas)));
    }

    @Test
    void extend_oneChoiceDiffersInHalfOfTheTrees_isRejected() throws Abort {
        for (int row : new int[] {0, 1023, 1024, 1167}) {
            Pair pair = new Pair(Curve.P256);
            byte[] beta = Bits.random(pair.random, pair.shape.rows());
            byte[] other = beta.clone();
            other[row / 8] ^= (byte) (1 << (row % 8));
            Extension message = pair.withChoices(IntStream.range(0, 32)
                    .mapToObj(tree -> tree < 16 ? beta : other)
                    .toList());
            abort(ExtensionCheck.EXTENSION_CONSISTENCY, () -> pair.check(message));
        }
    }

    @Test
    void extend_anyFieldAltered_erasesDeltaAndDistrustsBob() throws Abort {
        for (Extension altered : eachField(new Pair(Curve.P256).message, field -> List.of(flip(field, -1)))) {
            // Pairs are seeded, so this one has the same message.
            Pair pair = new Pair(Curve.P256);

            Abort abort = abort(ExtensionCheck.EXTENSION_CONSISTENCY, () -> pair.check(altered));

            assertEquals(Check.Consequence.DISTRUST_SERVER, abort.check().consequence());
            assertArrayEquals(new byte[16], pair.delta);
            abort(ExtensionCheck.EXTENSION_SETUP_LIVE, () -> pair.check(pair.message));
        }
    }

    @Test
    void extend_fieldOfWrongLength_keepsTheSetup() throws Abort {
        Pair pair = new Pair(Curve.P256);
        for (Extension altered : eachField(pair.message, OtFixtures::wrongLengths)) {
            abort(MessageCheck.LENGTH, () -> pair.check(altered));
        }
        pair.assertTransfers(pair.check(pair.message), pair.pending.finish(pair.sid));
    }

    @Test
    void extend_messageOfAnotherRun_isRejected() throws Abort {
        Pair pair = new Pair(Curve.P256);
        abort(
                ExtensionCheck.EXTENSION_CONSISTENCY,
                () -> pair.alice.extend(run(Curve.P256, "other"), pair.message, pair.sid));
    }

    @ParameterizedTest
    @MethodSource(OtFixtures.WIDTHS)
    void extend_replayUnderANewSid_givesNewPads(Curve curve) throws Abort {
        Pair pair = new Pair(curve);
        assertNotEquals(
                firstPads(pair.check(pair.message)),
                firstPads(pair.alice.extend(pair.pre, pair.message, run(curve, "other"))));
    }

    @Test
    void wipe_alice_sparesTransfersAlreadyMade() throws Abort {
        Pair pair = new Pair(Curve.P256);
        Pads.Sender sender = pair.check(pair.message);
        pair.alice.wipe();
        pair.assertTransfers(sender, pair.pending.finish(pair.sid));
    }

    @Test
    void wipe_bob_voidsNewAndOutstandingExtensions() throws Abort {
        Pair pair = new Pair(Curve.P256);
        pair.bob.wipe();
        assertArrayEquals(new byte[pair.seeds.length], pair.seeds);
        abort(ExtensionCheck.EXTENSION_SETUP_LIVE, () -> pair.bob.extend(pair.pre, pair.random));
        abort(ExtensionCheck.EXTENSION_SETUP_LIVE, () -> pair.pending.finish(pair.sid));
    }
}
