package dev.halfkey.internal.ecdsa;

import dev.halfkey.internal.algorithm.EcdsaAlgorithm;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.PointTable;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Check;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.protocol.RawSignature;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Arrays;
import java.util.List;

/** Turns a digest into the scalar that the protocols sign, and their (R, s) into a checked signature. */
public final class Ecdsa {
    private Ecdsa() {}

    /** Returns z: the leftmost bits of the digest, as many as the order has, mod q. */
    public static Scalar z(SignRequest request) {
        return EcdsaAlgorithm.z(request.key().publicKey().group(), request.input());
    }

    /** Returns {@code r = R.x mod q}. */
    public static Scalar r(Point nonce) {
        byte[] encoded = nonce.encode();
        return nonce.group().reduce(encoded, 1, encoded.length - 1);
    }

    /** Returns {@code m = z + r epsilon}. Signing m under Q is signing z under the child key. */
    public static Scalar m(SignRequest request, Scalar r) {
        return z(request).add(r.multiply(request.key().tweak()));
    }

    /** Checks a signature that this party has just computed. If it is wrong, s may be secret, and is kept so. */
    public static RawSignature finish(SignRequest request, Point nonce, Scalar s, Check check) throws Abort {
        Group group = nonce.group();
        // s R = z G + r Q. Comparing whole points, and not only x, also rejects -s.
        Point expected = group.sumOfProductsVartime(
                List.of(z(request), r(nonce)),
                List.of(group.generator(), request.key().publicKey()));
        return finishIf(nonce.multiply(s).equals(expected), nonce, s, check);
    }

    /** The same, and faster, for a party that has a table of the root key. */
    public static RawSignature finish(SignRequest request, PointTable root, Point nonce, Scalar s, Check check)
            throws Abort {
        // R = (m / s) G + (r / s) Q, where Q is the root key.
        Scalar r = r(nonce);
        Scalar inverse = s.invert();
        Point expected =
                nonce.group().multiplyBase(m(request, r).multiply(inverse)).add(root.multiply(r.multiply(inverse)));
        return finishIf(nonce.equals(expected), nonce, s, check);
    }

    private static RawSignature finishIf(boolean holds, Point nonce, Scalar s, Check check) throws Abort {
        check.require(holds && !r(nonce).isZero() && !s.isZero());
        return normalize(nonce, s);
    }

    /** Checks a signature that a peer has finished, against this party's own R. */
    public static RawSignature accept(SignRequest request, Point nonce, ByteString encoded, Check check) throws Abort {
        Group group = nonce.group();
        Scalar s = received(nonce, encoded, check);
        Point difference = group.sumOfProductsVartime(
                List.of(z(request), r(nonce), s.negate()),
                List.of(group.generator(), request.key().publicKey(), nonce));
        return finishIf(difference.isIdentity(), nonce, s, check);
    }

    /** The same, and faster, for a party that has a table of the root key. */
    public static RawSignature accept(
            SignRequest request, PointTable root, Point nonce, ByteString encoded, Check check) throws Abort {
        return finish(request, root, nonce, received(nonce, encoded, check), check);
    }

    /** Returns the s that goes with this party's R. */
    private static Scalar received(Point nonce, ByteString encoded, Check check) throws Abort {
        Group group = nonce.group();
        int length = group.scalarLength();
        byte[] bytes = Decode.bytes(encoded, 2 * length + 1);
        Scalar lowS = Decode.scalars(group, encoded.substring(0, 2 * length), 2).get(1);
        boolean flipped = (bytes[2 * length] & 1) != (nonce.encode()[0] & 1);
        Scalar s = flipped ? lowS.negate() : lowS;
        // Encoding it again also compares r and the recovery id, and refuses a high s.
        check.require(encode(normalize(nonce, s)).equals(encoded));
        return s;
    }

    /** Returns {@code r | s | recovery id}, as it travels between parties. */
    public static ByteString encode(RawSignature signature) {
        byte[] bytes = Arrays.copyOf(signature.raw(), signature.raw().length + 1);
        bytes[bytes.length - 1] = (byte) signature.recoveryId();
        return ByteString.copyFrom(bytes);
    }

    /** Gives a valid (R, s) its low s and its recovery id: bit 0 for an odd R.y, bit 1 for R.x not below q. */
    public static RawSignature normalize(Point nonce, Scalar s) {
        Group group = nonce.group();
        byte[] point = nonce.encode();
        int recoveryId = (point[0] & 1) | (group.decodeScalar(point, 1).isPresent() ? 0 : 2);
        // (-R, -s) is the same signature, so negating s flips the parity.
        boolean high = s.isHigh();
        byte[] raw = new byte[2 * group.scalarLength()];
        r(nonce).encodeTo(raw, 0);
        (high ? s.negate() : s).encodeTo(raw, group.scalarLength());
        return new RawSignature(raw, high ? recoveryId ^ 1 : recoveryId);
    }
}
