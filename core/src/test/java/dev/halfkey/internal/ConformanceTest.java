package dev.halfkey.internal;

import dev.halfkey.Curve;
import dev.halfkey.internal.protocol.RawSignature;
import dev.halfkey.internal.protocol.Suite;
import dev.halfkey.testing.Conformance;
import dev.halfkey.testing.Independent;
import java.util.List;

/** The built-in suites. A new line in {@link Suites} is covered at once. */
class ConformanceTest extends Conformance {
    @Override
    protected List<Suite> suites() {
        return Suites.all();
    }

    @Override
    protected void assertValid(Curve curve, byte[] publicKey, byte[] input, RawSignature signature) {
        Independent.assertValid(curve, publicKey, input, signature.raw(), signature.recoveryId());
    }
}
