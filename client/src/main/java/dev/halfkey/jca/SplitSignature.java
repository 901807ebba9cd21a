package dev.halfkey.jca;

import dev.halfkey.SigningException;
import dev.halfkey.client.internal.format.JcaKeys;
import dev.halfkey.internal.Suites;
import dev.halfkey.internal.algorithm.Algorithm;
import dev.halfkey.internal.math.Point;
import java.security.AlgorithmParameters;
import java.security.InvalidKeyException;
import java.security.InvalidParameterException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SignatureException;
import java.security.SignatureSpi;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What ECDSA and Ed25519 share: signing takes only split keys, and verification takes anyone's. */
abstract class SplitSignature extends SignatureSpi {
    private final Algorithm algorithm;
    private @Nullable SplitKey signer;
    private @Nullable Point verifier;

    SplitSignature(Algorithm algorithm) {
        this.algorithm = algorithm;
    }

    /** Forgets the input so far, and gets ready to sign with a key or, without one, to verify. */
    abstract void reset(@Nullable SplitKey key);

    abstract byte[] sign(SplitKey key) throws SignatureException;

    abstract boolean verify(Point key, byte[] signature) throws SignatureException;

    @Override
    protected final void engineInitSign(@Nullable PrivateKey key) throws InvalidKeyException {
        if (!(key instanceof SplitKey split)) {
            throw new InvalidKeyException("Halfkey signs only with its own keys. Use another provider for this one.");
        }
        checkAlgorithm(split.key().algorithm());
        signer = split;
        reset(signer);
    }

    @Override
    protected final void engineInitVerify(@Nullable PublicKey key) throws InvalidKeyException {
        if (key == null) {
            throw new InvalidKeyException("There is no public key.");
        }
        try {
            Point point = JcaKeys.point(key);
            checkAlgorithm(Suites.usualFor(point.group().curve()).algorithm().name());
            verifier = point;
        } catch (SigningException e) {
            throw new InvalidKeyException(e.getMessage(), e);
        }
        signer = null;
        reset(null);
    }

    @Override
    protected final void engineUpdate(byte value) throws SignatureException {
        engineUpdate(new byte[] {value}, 0, 1);
    }

    @Override
    protected final byte[] engineSign() throws SignatureException {
        try {
            return sign(Objects.requireNonNull(signer));
        } catch (SigningException e) {
            throw new SignatureException(e.getMessage(), e);
        } finally {
            reset(signer);
        }
    }

    @Override
    protected final boolean engineVerify(byte[] signature) throws SignatureException {
        try {
            return verify(Objects.requireNonNull(verifier), signature);
        } finally {
            reset(null);
        }
    }

    @Override
    protected final @Nullable AlgorithmParameters engineGetParameters() {
        return null;
    }

    @Override
    @Deprecated
    protected final void engineSetParameter(String name, Object value) {
        throw noParameter(name);
    }

    @Override
    @Deprecated
    protected final Object engineGetParameter(String name) {
        throw noParameter(name);
    }

    private void checkAlgorithm(String ofKey) throws InvalidKeyException {
        if (!ofKey.equals(algorithm.name())) {
            throw new InvalidKeyException("This key signs by " + ofKey + ", not by " + algorithm.name()
                    + ". ECDSA keys take an algorithm such as SHA256withECDSA, and Ed25519 keys take Ed25519.");
        }
    }

    private static InvalidParameterException noParameter(String name) {
        return new InvalidParameterException("Halfkey signatures have no parameter '" + name + "'.");
    }
}
