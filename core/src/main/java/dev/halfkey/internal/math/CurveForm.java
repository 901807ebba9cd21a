package dev.halfkey.internal.math;

import dev.halfkey.Curve;

/** The form of a curve's equation. Key files differ by this, whichever algorithm the key signs by. */
public enum CurveForm {
    /** A point is written as in SEC 1, and a private key is a scalar. */
    WEIERSTRASS,
    /** A point is written as in RFC 8032, and a private key is a seed that hashes to a scalar. */
    EDWARDS;

    /** Tells whether a curve has this form. */
    public boolean includes(Curve curve) {
        return this == (curve == Curve.ED25519 ? EDWARDS : WEIERSTRASS);
    }
}
