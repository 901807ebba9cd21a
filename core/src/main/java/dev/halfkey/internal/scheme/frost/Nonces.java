package dev.halfkey.internal.scheme.frost;

import static dev.halfkey.internal.scheme.frost.Ciphersuite.GROUP;

import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.SecureRandom;
import java.util.List;

/** One signer's d and e. They belong to one round, which runs once and then wipes them. */
record Nonces(Scalar hiding, Scalar binding, Commitments commitments) {
    private static final int RANDOM_BYTES = 32;

    /** RFC 9591, section 5.1, commit. */
    static Nonces draw(Scalar secret, SecureRandom random) {
        Scalar d = generate(secret, random);
        Scalar e = generate(secret, random);
        List<Point> points = List.of(GROUP.multiplyBase(d), GROUP.multiplyBase(e));
        ByteString encoded = ByteString.copyFrom(GROUP.encodeAll(points));
        return new Nonces(d, e, new Commitments(points.get(0), points.get(1), encoded));
    }

    /** Section 4.1, nonce_generate. Hashing the share in keeps a nonce secret even if the generator is predictable. */
    private static Scalar generate(Scalar secret, SecureRandom random) {
        byte[] randomBytes = new byte[RANDOM_BYTES];
        random.nextBytes(randomBytes);
        return Ciphersuite.h3(randomBytes, secret);
    }

    void wipe() {
        hiding.wipe();
        binding.wipe();
    }
}
