package dev.halfkey.server.internal.store;

import dev.halfkey.Curve;
import dev.halfkey.Hash;
import dev.halfkey.internal.algorithm.Algorithm;
import dev.halfkey.internal.algorithm.EcdsaAlgorithm;
import dev.halfkey.internal.math.Group;
import dev.halfkey.shaded.protobuf.ByteString;
import java.math.BigInteger;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.bouncycastle.util.BigIntegers;

/** Which digests have the same signature. All of this is public data. */
final class SignedValues {
    /** So much of each digest is in the index {@code audit_by_digest}. */
    static final int PREFIX_BYTES = 8;

    private SignedValues() {}

    /** Tells whether one signature of a key would verify for both digests. */
    static boolean areEqual(Algorithm algorithm, Curve curve, ByteString one, ByteString other) {
        return algorithm.signedValue(curve, one).equals(algorithm.signedValue(curve, other));
    }

    /** Returns how a digest can begin if it has this one's value on some curve. */
    static Set<ByteString> prefixes(ByteString digest) {
        Set<ByteString> prefixes = new LinkedHashSet<>();
        prefixes.add(digest.substring(0, Math.min(digest.size(), PREFIX_BYTES)));
        for (Curve curve : EcdsaAlgorithm.CURVES) {
            Group group = Group.of(curve);
            BigInteger value = new BigInteger(1, EcdsaAlgorithm.z(group, digest).encode());
            for (Hash hash : Hash.values()) {
                int length = Math.min(hash.length(), group.scalarLength());
                // Twice the order is longer than the part of any digest that counts.
                for (BigInteger number : List.of(value, value.add(group.order()))) {
                    if (number.bitLength() <= length * Byte.SIZE) {
                        byte[] bytes = BigIntegers.asUnsignedByteArray(length, number);
                        prefixes.add(ByteString.copyFrom(bytes, 0, PREFIX_BYTES));
                    }
                }
            }
        }
        return prefixes;
    }
}
