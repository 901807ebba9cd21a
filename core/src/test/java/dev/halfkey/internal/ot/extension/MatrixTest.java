package dev.halfkey.internal.ot.extension;

import static dev.halfkey.internal.ot.OtFixtures.item;
import static dev.halfkey.internal.ot.OtFixtures.run;
import static dev.halfkey.internal.ot.OtFixtures.seeded;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.halfkey.Curve;
import dev.halfkey.internal.hash.Expander;
import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.ot.Bits;
import dev.halfkey.internal.ot.OtFixtures;
import dev.halfkey.internal.ot.Pads;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares the word-wise steps of the extension with their definitions, bit by bit. */
class MatrixTest {
    private static Shape shape(Transcript run) {
        return new Shape(run.level().kappa(), 192, 96);
    }

    private static byte[][] randomColumns(Shape shape) {
        SecureRandom random = seeded(1);
        byte[][] columns = new byte[shape.kappa()][];
        Arrays.setAll(columns, t -> Bits.random(random, 64 * shape.columnWords()));
        return columns;
    }

    private static BitMatrix transposed(Shape shape, byte[][] columns) {
        BitMatrix matrix = new BitMatrix(shape);
        for (int t = 0; t < columns.length; t++) {
            for (int word = 0; word < shape.columnWords(); word++) {
                matrix.xorIntoColumn(t, word, Bits.word(columns[t], 8 * word));
            }
        }
        matrix.transpose();
        return matrix;
    }

    @ParameterizedTest
    @MethodSource(OtFixtures.WIDTHS)
    void transpose_randomColumns_movesEveryBit(Curve curve) {
        Shape shape = shape(run(curve, "pre"));
        byte[][] columns = randomColumns(shape);
        BitMatrix matrix = transposed(shape, columns);
        byte[] rows = new byte[Pads.BATCH * shape.rowLength()];
        for (int j = 0; j < shape.rows(); j++) {
            matrix.copyRows(j / Pads.BATCH, new byte[shape.rowLength()], rows);
            for (int t = 0; t < shape.kappa(); t++) {
                assertEquals(Bits.mask(columns[t], j), Bits.mask(rows, j % Pads.BATCH * shape.kappa() + t));
            }
        }
    }

    @ParameterizedTest
    @MethodSource(OtFixtures.WIDTHS)
    void u_ofMatrixAndOfColumn_followTheDefinition(Curve curve) {
        Transcript pre = run(curve, "pre");
        Shape shape = shape(pre);
        byte[][] columns = randomColumns(shape);
        byte[] corrections = {1, 2, 3};
        BitMatrix matrix = transposed(shape, columns);
        Challenge.Hashed hashed = Challenge.apply(shape, pre, corrections, matrix, columns[0]);
        Expander f = pre.hash("chk").add(corrections).toExpander();
        for (int h = 0; h < shape.checkRows(); h++) {
            long[] x = new long[shape.transfers() / Pads.BATCH];
            for (int batch = 0; batch < x.length; batch++) {
                x[batch] = Bits.word(f.expand(batch, new byte[0], 8 * shape.checkRows()), 8 * h);
            }
            for (int t = 0; t < shape.kappa(); t++) {
                BitSet selected = BitSet.valueOf(x);
                selected.set(shape.transfers() + h);
                selected.and(BitSet.valueOf(columns[t]));
                assertEquals(-(selected.cardinality() & 1), Bits.mask(hashed.ofMatrix(), h * shape.kappa() + t));
            }
            assertEquals(Bits.mask(hashed.ofMatrix(), h * shape.kappa()), Bits.mask(hashed.ofChoices(), h));
        }
    }

    @Test
    void u_fixedInput_givesTheFixedVector() {
        Shape shape = new Shape(128, 1024, 96);
        byte[] column = new byte[shape.columnLength()];
        for (int i = 0; i < column.length; i++) {
            column[i] = (byte) i;
        }
        Challenge.Hashed hashed =
                Challenge.apply(shape, run(Curve.P256, "pre"), new byte[] {1, 2, 3}, new BitMatrix(shape), column);
        assertEquals("0bfb3d2d5d33cb78090bb502264e27969139", HexFormat.of().formatHex(hashed.ofChoices()));
    }

    @ParameterizedTest
    @MethodSource(OtFixtures.WIDTHS)
    void derive_equalRows_givesDistinctPads(Curve curve) {
        Transcript sid = run(curve, "sid");
        Shape shape = shape(sid);
        RowPads zeros = new RowPads(shape, sid, new BitMatrix(shape));
        byte[] pads = new byte[Pads.BATCH * shape.padLength()];
        Set<ByteString> seen = new HashSet<>();
        for (int j = 0; j < shape.transfers(); j++) {
            zeros.derive(j / Pads.BATCH, new byte[shape.rowLength()], pads);
            seen.add(item(pads, j % Pads.BATCH, shape.padLength()));
        }
        assertEquals(shape.transfers(), seen.size());
    }

    /** A generator keyed by the XOR of seed and id would give the same streams. */
    @ParameterizedTest
    @MethodSource(OtFixtures.WIDTHS)
    void expand_oneDifferenceInSeedsAndId_givesOtherStreams(Curve curve) throws Abort {
        Transcript pre = run(curve, "pre");
        Transcript other = run(curve, "other");
        Shape shape = shape(pre);
        byte[] seeds = Bits.random(seeded(1), 16 * shape.trees() * shape.kappa());
        byte[] shifted = seeds.clone();
        for (int at = 0; at < seeds.length; at += shape.rowLength()) {
            Bits.xorIf(Bits.ALL, pre.id(), 0, shifted, at, shape.rowLength());
            Bits.xorIf(Bits.ALL, other.id(), 0, shifted, at, shape.rowLength());
        }
        assertNotEquals(streams(shape, seeds, pre), streams(shape, shifted, other));
        assertNotEquals(streams(shape, seeds, pre), streams(shape, seeds, other));
    }

    private static ByteString streams(Shape shape, byte[] seeds, Transcript pre) throws Abort {
        return ByteString.copyFrom(new Seeds(shape, seeds).expand(pre, new BitMatrix(shape)));
    }
}
