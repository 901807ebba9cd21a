package dev.halfkey.internal.algorithm;

import dev.halfkey.Curve;
import dev.halfkey.Hash;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.shaded.protobuf.ByteString;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.x9.X9ECParameters;
import org.bouncycastle.crypto.ec.CustomNamedCurves;
import org.bouncycastle.crypto.params.ECDomainParameters;
import org.bouncycastle.crypto.params.ECPublicKeyParameters;
import org.bouncycastle.crypto.signers.ECDSASigner;
import org.jspecify.annotations.Nullable;

/** ECDSA, as in SEC 1 version 2, section 4.1. A raw signature is r and then s, each as long as the order. */
public final class EcdsaAlgorithm implements Algorithm {
    /** The only instance. */
    public static final EcdsaAlgorithm INSTANCE = new EcdsaAlgorithm();

    /** The curves on which Halfkey makes ECDSA signatures. */
    public static final List<Curve> CURVES = List.of(Curve.P256, Curve.P384, Curve.P521, Curve.SECP256K1);

    /** From RFC 5758. */
    private static final Map<Hash, String> OIDS = Map.of(
            Hash.SHA256, "1.2.840.10045.4.3.2",
            Hash.SHA384, "1.2.840.10045.4.3.3",
            Hash.SHA512, "1.2.840.10045.4.3.4");

    private EcdsaAlgorithm() {}

    /** Returns z: the leftmost bits of a digest, as many as the order has, mod q. */
    public static Scalar z(Group group, ByteString digest) {
        // Every order is either a whole number of bytes long or longer than every digest, so no shift is needed.
        return group.reduce(digest.toByteArray(), 0, Math.min(digest.size(), group.scalarLength()));
    }

    @Override
    public String name() {
        return "ECDSA";
    }

    @Override
    public int rawLength(Curve curve) {
        return 2 * Group.of(curve).scalarLength();
    }

    /** Uses Bouncy Castle's arithmetic, and takes a digest of any length. A high s passes. */
    @Override
    public boolean verifies(Point key, byte[] digest, byte[] raw) {
        Curve curve = key.group().curve();
        if (raw.length != rawLength(curve)) {
            return false;
        }
        X9ECParameters parameters = CustomNamedCurves.getByName(curve.name());
        ECDSASigner verifier = new ECDSASigner();
        verifier.init(
                false,
                new ECPublicKeyParameters(
                        parameters.getCurve().decodePoint(key.encodeUncompressed()),
                        new ECDomainParameters(parameters)));
        return verifier.verifySignature(digest, half(raw, 0), half(raw, 1));
    }

    @Override
    public boolean signsDigests() {
        return true;
    }

    @Override
    public boolean hasRecoveryId() {
        return true;
    }

    @Override
    public Optional<String> oid(Hash hash) {
        return Optional.ofNullable(OIDS.get(hash));
    }

    /** Returns DER. */
    @Override
    public byte[] encode(byte[] raw) {
        ASN1Encodable[] pair = {new ASN1Integer(half(raw, 0)), new ASN1Integer(half(raw, 1))};
        try {
            return new DERSequence(pair).getEncoded();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public SigningInput prepareMessage(Curve curve, @Nullable Hash hash, ByteString message) {
        Hash chosen = hash != null ? hash : curve.defaultHash();
        return new SigningInput(chosen, Digests.of(chosen, message), message);
    }

    @Override
    public SigningInput prepareDigest(@Nullable Hash hash, ByteString digest) {
        Digests.checkLength(hash, digest.size());
        return new SigningInput(hash, digest, null);
    }

    @Override
    public ByteString digest(Curve curve, SigningInput input) {
        return input.value();
    }

    @Override
    public ByteString signedValue(Curve curve, ByteString digest) {
        return ByteString.copyFrom(z(Group.of(curve), digest).encode());
    }

    private static BigInteger half(byte[] raw, int index) {
        int length = raw.length / 2;
        return new BigInteger(1, raw, index * length, length);
    }
}
