package dev.halfkey.jca;

import dev.halfkey.internal.algorithm.Ed25519Algorithm;
import dev.halfkey.internal.codec.Wire;
import dev.halfkey.internal.math.Point;
import java.io.ByteArrayOutputStream;
import java.security.InvalidAlgorithmParameterException;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.EdDSAParameterSpec;
import org.jspecify.annotations.Nullable;

/** Plain Ed25519, which needs the whole message. */
final class Ed25519Signature extends SplitSignature {
    private final ByteArrayOutputStream message = new ByteArrayOutputStream();
    private int room;

    Ed25519Signature() {
        super(Ed25519Algorithm.INSTANCE);
    }

    @Override
    void reset(@Nullable SplitKey key) {
        message.reset();
        // Signing refuses one byte over its limit. Verification has none.
        room = key == null ? Integer.MAX_VALUE : Wire.MAX_MESSAGE_BYTES + 1;
    }

    @Override
    protected void engineUpdate(byte[] bytes, int offset, int length) {
        message.write(bytes, offset, Math.min(length, room - message.size()));
    }

    @Override
    byte[] sign(SplitKey key) {
        return key.sign(signing -> signing.sign(message.toByteArray())).encoded();
    }

    @Override
    boolean verify(Point key, byte[] signature) {
        return Ed25519Algorithm.INSTANCE.verifies(key, message.toByteArray(), signature);
    }

    @Override
    protected void engineSetParameter(@Nullable AlgorithmParameterSpec parameters)
            throws InvalidAlgorithmParameterException {
        boolean plain = parameters == null
                || (parameters instanceof EdDSAParameterSpec given
                        && !given.isPrehash()
                        && given.getContext().isEmpty());
        if (!plain) {
            throw new InvalidAlgorithmParameterException("Halfkey offers only plain Ed25519: no prehash, no context.");
        }
    }
}
