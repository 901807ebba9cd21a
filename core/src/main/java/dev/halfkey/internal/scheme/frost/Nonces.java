package dev.halfkey.internal.scheme.frost;

import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.SecureRandom;
import java.util.List;

/** One signer's d and e. They belong to one round, which runs once and then wipes them. */
record Nonces(Scalar hiding, Scalar binding, Commitments commitments) {
    private static final int RANDOM_BYTES = 32;

    /** RFC 9591, section 5.1, commit. */
    static Nonces draw(Ciphersuite suite, Scalar secret, SecureRandom random) {
        Group group = suite.group();
        Scalar d = generate(suite, secret, random);
        Scalar e = generate(suite, secret, random);
        List<Point> points = List.of(group.multiplyBase(d), group.multiplyBase(e));
        ByteString encoded = ByteString.copyFrom(group.encodeAll(points));
        return new Nonces(d, e, new Commitments(points.get(0), points.get(1), encoded));
    }

    /** Section 4.1, nonce_generate. Hashing the share in keeps a nonce secret even if the generator is predictable. */
    private static Scalar generate(Ciphersuite suite, Scalar secret, SecureRandom random) {
        byte[] randomBytes = new byte[RANDOM_BYTES];
        random.nextBytes(randomBytes);
        return suite.h3(randomBytes, secret);
    }

    void wipe() {
        hiding.wipe();
        binding.wipe();
    }
}
