package dev.halfkey.internal.math;

/** Lets benchmarks time single operations on a curve's coordinates. Each one feeds its result to the next. */
public final class FieldProbe {
    private final Field field;
    private final long[] w;

    /** Starts from a point's first two coordinates. */
    public FieldProbe(Point point) {
        this.field = point.group().model.field;
        this.w = point.coordinates.clone();
    }

    /** Multiplies the first element by the second, and returns a limb for the caller to consume. */
    public long multiply() {
        field.multiply(w, 0, 0, field.limbs);
        return w[0];
    }

    /** Squares the first element. */
    public long square() {
        field.square(w, 0, 0, 1);
        return w[0];
    }

    /** Inverts the first element. */
    public long invert() {
        field.invert(w, 0, 0, 2 * field.limbs);
        return w[0];
    }
}
