package dev.halfkey.internal.scheme.frost;

import dev.halfkey.Curve;
import dev.halfkey.Hash;
import dev.halfkey.internal.algorithm.Algorithm;
import dev.halfkey.internal.algorithm.Ed25519Algorithm;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.shaded.protobuf.ByteString;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import org.bouncycastle.util.Arrays;

/** FROST(Ed25519, SHA-512): RFC 9591, section 6.1. */
public final class Ed25519Ciphersuite implements Ciphersuite {
    private static final String CONTEXT = "FROST-ED25519-SHA512-v1";

    @Override
    public Group group() {
        return Group.of(Curve.ED25519);
    }

    @Override
    public Algorithm algorithm() {
        return Ed25519Algorithm.INSTANCE;
    }

    @Override
    public Scalar h1(ByteString input) {
        return toScalar(hash("rho", input));
    }

    /** It has no prefix, which makes the result a signature of RFC 8032. */
    @Override
    public Scalar h2(Point groupCommitment, Point publicKey, ByteString message) {
        MessageDigest digest = Hash.SHA512.newDigest();
        digest.update(groupCommitment.encode());
        digest.update(publicKey.encode());
        digest.update(message.asReadOnlyByteBuffer());
        return toScalar(digest.digest());
    }

    @Override
    public Scalar h3(byte[] randomBytes, Scalar secret) {
        MessageDigest digest = tagged("nonce");
        byte[] encoded = serialize(secret);
        digest.update(randomBytes);
        digest.update(encoded);
        Arrays.fill(encoded, (byte) 0);
        return toScalar(digest.digest());
    }

    @Override
    public ByteString h4(ByteString message) {
        return ByteString.copyFrom(hash("msg", message));
    }

    @Override
    public ByteString h5(ByteString commitments) {
        return ByteString.copyFrom(hash("com", commitments));
    }

    /** Scalars are little-endian. */
    @Override
    public byte[] serialize(Scalar scalar) {
        return Arrays.reverseInPlace(scalar.encode());
    }

    /** Reduces a little-endian number, and erases it. */
    private Scalar toScalar(byte[] littleEndian) {
        Scalar scalar = group().reduce(Arrays.reverseInPlace(littleEndian));
        Arrays.fill(littleEndian, (byte) 0);
        return scalar;
    }

    private static byte[] hash(String tag, ByteString input) {
        MessageDigest digest = tagged(tag);
        digest.update(input.asReadOnlyByteBuffer());
        return digest.digest();
    }

    private static MessageDigest tagged(String tag) {
        MessageDigest digest = Hash.SHA512.newDigest();
        digest.update((CONTEXT + tag).getBytes(StandardCharsets.US_ASCII));
        return digest;
    }
}
