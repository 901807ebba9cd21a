package dev.halfkey.client.internal.format;

import dev.halfkey.Curve;
import dev.halfkey.Hash;
import dev.halfkey.internal.math.CurveForm;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.shaded.protobuf.ByteString;
import org.bouncycastle.util.Arrays;

/** A whole private key, with what an xprv says about its tree. */
public final class SecretKey {
    static final int SEED_BYTES = 32;

    private final Scalar scalar;
    private final ExtendedKey publicKey;

    private SecretKey(Scalar scalar, ExtendedKey publicKey) {
        this.scalar = scalar;
        this.publicKey = publicKey;
    }

    /** Takes, and wipes, a big-endian scalar or an Ed25519 seed. */
    static SecretKey of(Curve curve, byte[] secret) {
        Group group = Group.of(curve);
        try {
            Scalar scalar = CurveForm.WEIERSTRASS.includes(curve) ? inRange(group, secret) : expand(group, secret);
            return new SecretKey(
                    scalar, ExtendedKey.plain(group.multiplyBase(scalar).normalized()));
        } finally {
            Arrays.clear(secret);
        }
    }

    /** Returns the scalar, which the caller may wipe. */
    public Scalar scalar() {
        return scalar;
    }

    /** Returns the public key. */
    public ExtendedKey publicKey() {
        return publicKey;
    }

    SecretKey inTree(byte[] chainCode, ByteString origin) {
        return new SecretKey(scalar, new ExtendedKey(publicKey.point(), chainCode, origin));
    }

    /** Without this, a file with one wrong character would be imported as a different key. */
    SecretKey matching(Point stated) {
        if (!publicKey.point().equals(stated)) {
            throw Refusals.mismatch();
        }
        return this;
    }

    private static Scalar inRange(Group group, byte[] secret) {
        byte[] fitted = PrivateKeys.fit(secret, group.scalarLength());
        try {
            return group.decodeScalar(fitted)
                    .filter(scalar -> !scalar.isZero())
                    .orElseThrow(() -> Refusals.bad("The private key is zero or not below the order of " + group.curve()
                            + ". Check the curve."));
        } finally {
            Arrays.clear(fitted);
        }
    }

    /** RFC 8032, section 5.1.5. The half of the hash that makes nonces is dropped: FROST's nonces are random. */
    private static Scalar expand(Group group, byte[] seed) {
        if (seed.length != SEED_BYTES) {
            throw Refusals.damaged();
        }
        byte[] hash = Hash.SHA512.newDigest().digest(seed);
        hash[0] &= (byte) 0xf8;
        hash[SEED_BYTES - 1] = (byte) ((hash[SEED_BYTES - 1] & 0x7f) | 0x40);
        Scalar scalar = group.reduce(Arrays.reverseInPlace(hash), SEED_BYTES, SEED_BYTES);
        Arrays.clear(hash);
        return scalar;
    }
}
