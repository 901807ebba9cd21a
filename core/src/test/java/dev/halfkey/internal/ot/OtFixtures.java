package dev.halfkey.internal.ot;

import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.halfkey.Curve;
import dev.halfkey.internal.hash.Fields;
import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.ot.tree.PuncturedTrees;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.proto.dkls.Trees;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.CodedInputStream;
import dev.halfkey.shaded.protobuf.CodedOutputStream;
import dev.halfkey.shaded.protobuf.MessageLite;
import dev.halfkey.shaded.protobuf.WireFormat;
import dev.halfkey.testing.Tampering;
import java.io.IOException;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** What the tests of the OT layers, and of those above them, share. */
public final class OtFixtures {
    /** For {@code @MethodSource}: one curve for each value of kappa. */
    public static final String WIDTHS = "dev.halfkey.internal.ot.OtFixtures#widths";

    private OtFixtures() {}

    public static List<Curve> widths() {
        return List.of(Curve.P256, Curve.P384, Curve.P521);
    }

    /** Returns the id of a made-up run. */
    public static Transcript run(Curve curve, String name) {
        Group group = Group.of(curve);
        return Transcript.of(group, Fields.tagged(group, name));
    }

    /** Returns a generator that repeats itself for equal seeds. */
    public static SecureRandom seeded(int seed) {
        try {
            SecureRandom random = SecureRandom.getInstance("SHA1PRNG");
            random.setSeed(new byte[] {(byte) seed});
            return random;
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError(e);
        }
    }

    /** Returns one item of a list of fixed-width items. */
    public static ByteString item(byte[] list, int index, int width) {
        return ByteString.copyFrom(list, index * width, width);
    }

    /** Returns the bytes with those from an offset on overwritten. */
    public static ByteString overwrite(ByteString bytes, int offset, byte[] with) {
        return Tampering.splice(bytes, offset, ByteString.copyFrom(with));
    }

    /** Returns a field emptied, one byte short and one byte long. */
    public static List<ByteString> wrongLengths(ByteString field) {
        return List.of(ByteString.EMPTY, field.substring(1), field.concat(field.substring(0, 1)));
    }

    /** Returns a message once for every way to change one of its fields, all of which must be bytes. */
    public static <M extends MessageLite> List<M> eachField(M message, Function<ByteString, List<ByteString>> changes) {
        try {
            List<M> variants = new ArrayList<>();
            CodedInputStream input = message.toByteString().newCodedInput();
            for (int tag = input.readTag(); tag != 0; tag = input.readTag()) {
                for (ByteString value : changes.apply(input.readBytes())) {
                    // Of two values for one field, the later counts.
                    ByteString.Output bytes = ByteString.newOutput();
                    CodedOutputStream output = CodedOutputStream.newInstance(bytes);
                    message.writeTo(output);
                    output.writeBytes(WireFormat.getTagFieldNumber(tag), value);
                    output.flush();
                    @SuppressWarnings("unchecked")
                    M variant = (M) message.getParserForType().parseFrom(bytes.toByteString());
                    variants.add(variant);
                }
            }
            assertFalse(variants.isEmpty());
            return variants;
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    /** Returns invalid points: the identity, a bad prefix, x above the prime, x off the curve. */
    public static List<byte[]> badPoints(Group group) {
        byte[] prefix = group.generator().encode();
        prefix[0] = 4;
        byte[] large = new byte[group.pointLength()];
        Arrays.fill(large, (byte) -1);
        large[0] = 2;
        byte[] offCurve = group.generator().encode();
        while (group.decodePoint(offCurve).isPresent()) {
            offCurve[offCurve.length - 1]++;
        }
        return List.of(new byte[group.pointLength()], prefix, large, offCurve);
    }

    /** Returns q, at the width of a scalar. */
    public static byte[] order(Group group) {
        byte[] order = group.one().negate().encode();
        order[order.length - 1]++;
        return order;
    }

    /** Bob's trees on base OTs that a trusted dealer made, and Alice's side of those transfers. */
    public record Forest(Transcript sid, PuncturedTrees.Grown grown, byte[] omega, byte[] chosenKeys) {
        public static Forest grow(Transcript sid, byte[] omega, SecureRandom random) {
            int kappa = sid.level().kappa();
            byte[] keys = Bits.random(random, 2 * kappa * kappa);
            byte[] chosen = new byte[keys.length / 2];
            for (int j = 0; j < kappa; j++) {
                item(keys, 2 * j - Bits.mask(omega, j), kappa / 8).copyTo(chosen, j * kappa / 8);
            }
            return new Forest(sid, PuncturedTrees.grow(sid, keys, random), omega, chosen);
        }

        public PuncturedTrees.Punctured puncture(Trees message) throws Abort {
            return PuncturedTrees.puncture(sid, omega.clone(), chosenKeys.clone(), message);
        }
    }
}
