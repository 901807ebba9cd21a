package dev.halfkey.jca;

import dev.halfkey.Hash;
import dev.halfkey.SignatureValue;
import dev.halfkey.client.SigningKey;
import dev.halfkey.client.internal.format.EcdsaEncodings;
import dev.halfkey.internal.algorithm.EcdsaAlgorithm;
import dev.halfkey.internal.codec.Wire;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import java.io.ByteArrayOutputStream;
import java.security.InvalidAlgorithmParameterException;
import java.security.MessageDigest;
import java.security.SignatureException;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.ECParameterSpec;
import org.jspecify.annotations.Nullable;

/** ECDSA over a message or, without a hash, over the caller's digest. */
final class EcdsaSignature extends SplitSignature {
    private static final int MAX_DIGEST_BYTES = Hash.SHA512.length();

    private final @Nullable Hash hash;
    private final boolean raw;

    /** Null while the input is kept whole: it is a digest already, or a message that the server is to see. */
    private @Nullable MessageDigest digest;

    private final ByteArrayOutputStream whole = new ByteArrayOutputStream();

    /** Signatures are DER, or r and s at fixed width if {@code raw}. */
    EcdsaSignature(@Nullable Hash hash, boolean raw) {
        super(EcdsaAlgorithm.INSTANCE);
        this.hash = hash;
        this.raw = raw;
    }

    @Override
    void reset(@Nullable SplitKey key) {
        digest = hash == null || (key != null && key.key().sendsMessages()) ? null : hash.newDigest();
        whole.reset();
    }

    @Override
    protected void engineUpdate(byte[] bytes, int offset, int length) {
        if (digest != null) {
            digest.update(bytes, offset, length);
        } else {
            // One byte over the limit is enough to be refused, and the rest need not fill the heap.
            whole.write(bytes, offset, Math.min(length, Wire.MAX_MESSAGE_BYTES + 1 - whole.size()));
        }
    }

    @Override
    byte[] sign(SplitKey key) throws SignatureException {
        byte[] input = input();
        SignatureValue signature = key.sign(signing -> sign(signing, input));
        return raw ? signature.raw() : signature.encoded();
    }

    @Override
    boolean verify(Point key, byte[] signature) throws SignatureException {
        if (!raw && !EcdsaEncodings.isStrictDer(signature)) {
            throw new SignatureException("The signature is not DER. For r and s at fixed width, use the algorithm"
                    + " whose name ends in inP1363Format.");
        }
        return raw
                ? EcdsaAlgorithm.INSTANCE.verifies(key, input(), signature)
                : EcdsaEncodings.der(key, input(), signature);
    }

    @Override
    protected void engineSetParameter(@Nullable AlgorithmParameterSpec parameters)
            throws InvalidAlgorithmParameterException {
        if (parameters != null && !(parameters instanceof ECParameterSpec)) {
            throw new InvalidAlgorithmParameterException("ECDSA has no parameters but its key's curve.");
        }
    }

    private SignatureValue sign(SigningKey key, byte[] input) {
        if (hash == null) {
            return key.signDigest(toUsualLength(input, Group.of(key.curve()).scalarLength()));
        }
        return digest == null ? key.sign(input, hash) : key.signDigest(input, hash);
    }

    private byte[] input() throws SignatureException {
        if (hash == null && whole.size() > MAX_DIGEST_BYTES) {
            throw new SignatureException("NONEwithECDSA takes a digest of at most " + MAX_DIGEST_BYTES
                    + " bytes. Hash the message first, or use SHA256withECDSA.");
        }
        return digest == null ? whole.toByteArray() : digest.digest();
    }

    /**
     * Returns a digest of 32, 48 or 64 bytes that ECDSA reads as the same number. It reads only as many leading bytes
     * as the order has, so a short digest gains zeros in front and a long one gains them behind.
     */
    private static byte[] toUsualLength(byte[] digest, int orderBytes) {
        int length = Hash.values().stream()
                .mapToInt(Hash::length)
                .filter(usual -> usual >= digest.length)
                .min()
                .orElseThrow();
        byte[] usual = new byte[length];
        System.arraycopy(digest, 0, usual, digest.length > orderBytes ? 0 : length - digest.length, digest.length);
        return usual;
    }
}
