package dev.halfkey.jca;

import dev.halfkey.SignatureValue;
import dev.halfkey.client.SigningKey;
import dev.halfkey.internal.math.CurveForm;
import java.io.NotSerializableException;
import java.io.ObjectOutputStream;
import java.lang.ref.Reference;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.interfaces.ECKey;
import java.security.interfaces.EdECPrivateKey;
import java.security.spec.ECParameterSpec;
import java.security.spec.NamedParameterSpec;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A handle on a split key. It has no encoding, because there is no whole key to encode. */
abstract class SplitKey implements PrivateKey {
    private static final long serialVersionUID = 1L;

    private final transient SigningKey key;
    private final transient PublicKey publicKey;

    /** Keeps the client open, if the provider opened it. */
    private final transient @Nullable OpenHome home;

    private SplitKey(SigningKey key, @Nullable OpenHome home) {
        this.key = key;
        this.publicKey = key.publicKey();
        this.home = home;
    }

    static SplitKey of(SigningKey key, @Nullable OpenHome home) {
        return CurveForm.WEIERSTRASS.includes(key.curve()) ? new Ec(key, home) : new Ed(key, home);
    }

    final SigningKey key() {
        return key;
    }

    final PublicKey publicKey() {
        return publicKey;
    }

    final SignatureValue sign(Function<SigningKey, SignatureValue> how) {
        try {
            return how.apply(key);
        } finally {
            Reference.reachabilityFence(home);
        }
    }

    /** A KeyStore entry demands the same name as its certificate's key has: "EC" or "EdDSA". */
    @Override
    public final String getAlgorithm() {
        return publicKey.getAlgorithm();
    }

    @Override
    public final @Nullable String getFormat() {
        return null;
    }

    @Override
    public final byte @Nullable [] getEncoded() {
        return null;
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof SplitKey that && publicKey.equals(that.publicKey);
    }

    @Override
    public final int hashCode() {
        return publicKey.hashCode();
    }

    @Override
    public final String toString() {
        return "Halfkey key " + key;
    }

    private void writeObject(ObjectOutputStream unused) throws NotSerializableException {
        throw new NotSerializableException("A Halfkey key cannot be serialized. Look it up by its alias instead.");
    }

    /** Not an ECPrivateKey: the JDK's own provider would claim that, and fail for want of the scalar. */
    static final class Ec extends SplitKey implements ECKey {
        private static final long serialVersionUID = 1L;

        private Ec(SigningKey key, @Nullable OpenHome home) {
            super(key, home);
        }

        @Override
        public ECParameterSpec getParams() {
            return ((ECKey) publicKey()).getParams();
        }
    }

    /** The JDK's tools need this interface to choose an algorithm, and its provider passes on a key without bytes. */
    static final class Ed extends SplitKey implements EdECPrivateKey {
        private static final long serialVersionUID = 1L;

        private Ed(SigningKey key, @Nullable OpenHome home) {
            super(key, home);
        }

        @Override
        public Optional<byte[]> getBytes() {
            return Optional.empty();
        }

        @Override
        public NamedParameterSpec getParams() {
            return NamedParameterSpec.ED25519;
        }
    }
}
