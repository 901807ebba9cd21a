package dev.halfkey.jca;

import dev.halfkey.Curve;
import dev.halfkey.SigningException;
import dev.halfkey.internal.algorithm.EcdsaAlgorithm;
import dev.halfkey.internal.math.Group;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidParameterException;
import java.security.KeyPair;
import java.security.KeyPairGeneratorSpi;
import java.security.ProviderException;
import java.security.SecureRandom;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.ECParameterSpec;
import java.security.spec.NamedParameterSpec;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Creates split keys. Each party draws its own randomness, so the caller's is not used. */
final class Generator extends KeyPairGeneratorSpi {
    private static final Map<Integer, Curve> ECDSA_SIZES = Map.of(256, Curve.P256, 384, Curve.P384, 521, Curve.P521);
    private static final Map<Integer, Curve> EDDSA_SIZES = Map.of(255, Curve.ED25519);

    private final KeyMaker maker;
    private final boolean ecdsa;
    private final List<Curve> curves;
    private Curve curve;

    Generator(KeyMaker maker, boolean ecdsa) {
        this.maker = maker;
        this.ecdsa = ecdsa;
        this.curves = ecdsa ? EcdsaAlgorithm.CURVES : List.of(Curve.ED25519);
        this.curve = ecdsa ? Curve.P256 : Curve.ED25519;
    }

    @Override
    public void initialize(int bits, @Nullable SecureRandom unused) {
        curve = Optional.ofNullable((ecdsa ? ECDSA_SIZES : EDDSA_SIZES).get(bits))
                .orElseThrow(() -> new InvalidParameterException(refusal("of " + bits + " bits")));
    }

    @Override
    public void initialize(AlgorithmParameterSpec spec, @Nullable SecureRandom unused)
            throws InvalidAlgorithmParameterException {
        String wanted = spec instanceof NamedParameterSpec named ? "on " + named.getName() : "with those parameters";
        curve = curves.stream()
                .filter(candidate -> describes(spec, candidate))
                .findFirst()
                .orElseThrow(() -> new InvalidAlgorithmParameterException(refusal(wanted)));
    }

    @Override
    public KeyPair generateKeyPair() {
        try {
            SplitKey key = maker.generate(curve);
            return new KeyPair(key.publicKey(), key);
        } catch (SigningException e) {
            throw new ProviderException(e.getMessage(), e);
        }
    }

    private static boolean describes(AlgorithmParameterSpec spec, Curve curve) {
        if (spec instanceof ECParameterSpec explicit) {
            return explicit.getOrder().equals(Group.of(curve).order());
        }
        try {
            return spec instanceof NamedParameterSpec named && Curve.forName(named.getName()) == curve;
        } catch (SigningException unknown) {
            return false;
        }
    }

    private String refusal(String wanted) {
        return "Halfkey makes no " + (ecdsa ? "EC" : "EdDSA") + " key " + wanted + ". Use one of " + curves + ".";
    }
}
