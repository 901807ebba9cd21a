package dev.halfkey.example;

import dev.halfkey.Curve;
import dev.halfkey.internal.scheme.frost.FrostSuite;
import dev.halfkey.testing.Sha256Ciphersuite;

/** Schnorr signatures on P-256, a curve on which every built-in scheme makes ECDSA signatures. */
public final class SchnorrSuite extends FrostSuite {
    /** Called by the service loader. */
    public SchnorrSuite() {
        super("schnorr/1", Curve.P256, new Sha256Ciphersuite(Curve.P256));
    }
}
