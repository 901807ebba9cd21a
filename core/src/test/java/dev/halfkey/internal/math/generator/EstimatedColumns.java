package dev.halfkey.internal.math.generator;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Splits a column's sum S without 128-bit products. Wrapping long arithmetic gives S modulo 2^64. Doubles give an
 * estimate h of S / 2^width. S - h 2^width is then known modulo 2^64, and is so small that this determines it. The
 * split is exact however h was rounded: a poor estimate only leaves more in the column.
 *
 * <p>The size of what is left follows from IEEE 754, to which Java 17 binds every platform: each conversion, product
 * and sum is off by a factor of at most 1 + 2^-53. Every double here is a sum of whole numbers times constants that
 * are far from the ends of the range, so none is subnormal or infinite, the cases that processors take longer over.
 */
final class EstimatedColumns extends Columns {
    private static final class Column {
        final List<String> wrapping = new ArrayList<>();
        final List<Word[]> pairs = new ArrayList<>();
        BigInteger min = BigInteger.ZERO;
        BigInteger max = BigInteger.ZERO;
        BigInteger magnitude = BigInteger.ZERO;
        Word shiftedHigh = Word.ZERO;
        Word rest = Word.ZERO;
        Word high;
    }

    private final int width;
    private final Map<Integer, Column> columns = new HashMap<>();
    private final Map<String, String> doubles = new HashMap<>();

    EstimatedColumns(Source out, Radix radix) {
        super(out, radix);
        this.width = radix.width();
    }

    private Column open(int k) {
        Column column = columns.computeIfAbsent(k, unused -> new Column());
        if (column.high != null) {
            throw new IllegalStateException("column " + k + " is already split");
        }
        return column;
    }

    @Override
    void addProduct(int k, Word left, Word right) {
        Column column = open(k);
        column.wrapping.add(left.text() + " * " + right.text());
        column.pairs.add(new Word[] {left, right});
        List<BigInteger> corners = List.of(
                        left.min().multiply(right.min()),
                        left.min().multiply(right.max()),
                        left.max().multiply(right.min()),
                        left.max().multiply(right.max()))
                .stream()
                .sorted()
                .toList();
        column.min = column.min.add(corners.get(0));
        column.max = column.max.add(corners.get(3));
        column.magnitude =
                column.magnitude.add(corners.get(0).abs().max(corners.get(3).abs()));
    }

    /** Adds a multiple of a named value. A factor with few terms has its high part taken by shifts. */
    @Override
    void addMultiple(int k, Word value, BigInteger factor) {
        List<Radix.Term> terms = Radix.terms(factor);
        if (factor.abs().bitLength() <= 5) {
            super.addMultiple(k, value, factor);
        } else if (terms.size() > 2) {
            addProduct(k, value, Word.constant(factor));
        } else {
            Column column = open(k);
            column.wrapping.add(value.text() + " * " + Word.literal(factor));
            for (Radix.Term term : terms) {
                if (term.position() == 0) {
                    column.rest = column.rest.plus(term.sign(), value);
                } else {
                    column.rest = column.rest.plus(term.sign(), Word.lowOf("unused", width));
                    column.shiftedHigh =
                            column.shiftedHigh.plus(term.sign(), value.shiftRight(width - term.position()));
                }
            }
        }
    }

    /** The value as a double, divided by a power of two. */
    private String asDouble(Word value, int shift) {
        if (value.max().bitLength() > 63) {
            throw new Word.Overflow("the cast of " + value.text() + " would read its top bit as a sign");
        }
        if (value.min().equals(value.max())) {
            return Double.toHexString(Math.scalb(value.min().doubleValue(), -shift));
        }
        String text = shift == 0 ? "(double) " + value.text() : asDouble(value, 0) + " * 0x1p-" + shift;
        return doubles.computeIfAbsent(text, unused -> out.declare("double", "f", text));
    }

    /** An integer, and how far it may be from the ratio that it estimates. */
    record Quotient(Word value, BigInteger error) {}

    /** Estimates the sum of named values times their weights, over a divisor. */
    Quotient quotient(Map<Word, BigInteger> weighted, BigInteger divisor) {
        List<String> terms = new ArrayList<>();
        BigInteger magnitude = BigInteger.ZERO;
        for (Map.Entry<Word, BigInteger> entry : weighted.entrySet()) {
            // The ratio is cut to 200 bits first, which is nothing next to its rounding to a double.
            int scale = 200 + divisor.bitLength() - entry.getValue().bitLength();
            double ratio =
                    Math.scalb(entry.getValue().shiftLeft(scale).divide(divisor).doubleValue(), -scale);
            terms.add(asDouble(entry.getKey(), 0) + " * " + Double.toHexString(ratio));
            magnitude = magnitude.add(
                    entry.getKey().magnitude().multiply(entry.getValue().abs()));
        }
        magnitude = magnitude.divide(divisor).add(BigInteger.ONE);
        BigInteger error = roundingError(magnitude, terms.size()).add(BigInteger.ONE);
        BigInteger most = magnitude.add(error);
        return new Quotient(out.let("q", new Word("((long) " + sum(terms) + ")", most.negate(), most)), error);
    }

    /** A whole column without a high part, for a caller who knows that its true value is small. */
    Word wrapping(int k, BigInteger magnitude) {
        String rest = high(k - 1).plus(addend(k)).term();
        String text = String.join(" + ", open(k).wrapping) + " + " + rest;
        return out.let("col", new Word(text, magnitude.negate(), magnitude));
    }

    @Override
    Word products(int k) {
        Word below = high(k - 1);
        Word high = high(k);
        Column column = columns.get(k);
        if (column.wrapping.isEmpty()) {
            return below;
        }
        String text = String.join(" + ", column.wrapping) + " - (" + high.text() + " << " + width + ")";
        return new Word(text, column.rest.min(), column.rest.max()).plus(below);
    }

    private Word high(int k) {
        Column column = columns.computeIfAbsent(k, unused -> new Column());
        if (column.high == null) {
            column.high = out.let("h", estimate(column).plus(column.shiftedHigh));
        }
        return column.high;
    }

    private Word estimate(Column column) {
        if (column.pairs.isEmpty()) {
            return Word.ZERO;
        }
        List<String> terms = column.pairs.stream()
                .map(pair -> asDouble(pair[0], 0) + " * " + asDouble(pair[1], width))
                .toList();
        String text = "((long) " + sum(terms) + ")";
        // The cast drops less than one unit of the high part.
        BigInteger error = roundingError(column.magnitude, terms.size()).add(BigInteger.ONE.shiftLeft(width));
        column.rest = column.rest.plus(new Word("unused", error.negate(), error));
        BigInteger max = column.max.add(error).shiftRight(width);
        if (max.bitLength() > 63) {
            throw new Word.Overflow("the cast would saturate");
        }
        return new Word(text, column.min.subtract(error).shiftRight(width), max);
    }

    /** A term passes two conversions, a product and the levels of the sum. The 1/64 covers errors of errors. */
    private static BigInteger roundingError(BigInteger magnitude, int terms) {
        int roundings = 3 + 32 - Integer.numberOfLeadingZeros(terms - 1);
        return magnitude
                .multiply(BigInteger.valueOf(64L * roundings + 1))
                .shiftRight(53 + 6)
                .add(BigInteger.ONE);
    }

    /** Adds in pairs, which keeps both the error and the latency low. */
    private static String sum(List<String> terms) {
        if (terms.size() == 1) {
            return "(" + terms.get(0) + ")";
        }
        int half = (terms.size() + 1) / 2;
        String left = half == 1 ? terms.get(0) : sum(terms.subList(0, half));
        String right = terms.size() - half == 1 ? terms.get(half) : sum(terms.subList(half, terms.size()));
        return "(" + left + " + " + right + ")";
    }
}
