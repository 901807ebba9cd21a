package dev.halfkey.internal.scheme.frost;

import dev.halfkey.Curve;
import dev.halfkey.Hash;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.shaded.protobuf.ByteString;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import org.bouncycastle.util.Arrays;

/** The hashes and the scalar encoding of FROST(Ed25519, SHA-512): RFC 9591, section 6.1. */
final class Ciphersuite {
    static final Group GROUP = Group.of(Curve.ED25519);

    private static final String CONTEXT = "FROST-ED25519-SHA512-v1";

    private Ciphersuite() {}

    /** Derives a binding factor. */
    static Scalar h1(ByteString input) {
        MessageDigest digest = tagged("rho");
        digest.update(input.asReadOnlyByteBuffer());
        return toScalar(digest.digest());
    }

    /** Derives the challenge. It has no prefix, which makes the result a signature of RFC 8032. */
    static Scalar h2(byte[] groupCommitment, byte[] publicKey, ByteString message) {
        MessageDigest digest = Hash.SHA512.newDigest();
        digest.update(groupCommitment);
        digest.update(publicKey);
        digest.update(message.asReadOnlyByteBuffer());
        return toScalar(digest.digest());
    }

    /** Derives a nonce. */
    static Scalar h3(byte[] randomBytes, Scalar secret) {
        MessageDigest digest = tagged("nonce");
        byte[] encoded = serialize(secret);
        digest.update(randomBytes);
        digest.update(encoded);
        Arrays.fill(encoded, (byte) 0);
        return toScalar(digest.digest());
    }

    /** Hashes the message. */
    static ByteString h4(ByteString message) {
        return hash("msg", message);
    }

    /** Hashes the list of commitments. */
    static ByteString h5(ByteString commitments) {
        return hash("com", commitments);
    }

    /** SerializeScalar: little-endian. */
    static byte[] serialize(Scalar scalar) {
        return Arrays.reverseInPlace(scalar.encode());
    }

    /** Reduces a little-endian number, and erases it. */
    static Scalar toScalar(byte[] littleEndian) {
        Scalar scalar = GROUP.reduce(Arrays.reverseInPlace(littleEndian));
        Arrays.fill(littleEndian, (byte) 0);
        return scalar;
    }

    private static ByteString hash(String tag, ByteString input) {
        MessageDigest digest = tagged(tag);
        digest.update(input.asReadOnlyByteBuffer());
        return ByteString.copyFrom(digest.digest());
    }

    private static MessageDigest tagged(String tag) {
        MessageDigest digest = Hash.SHA512.newDigest();
        digest.update((CONTEXT + tag).getBytes(StandardCharsets.US_ASCII));
        return digest;
    }
}
