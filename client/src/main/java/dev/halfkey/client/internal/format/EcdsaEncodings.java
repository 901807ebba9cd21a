package dev.halfkey.client.internal.format;

import dev.halfkey.Curve;
import dev.halfkey.internal.algorithm.EcdsaAlgorithm;
import dev.halfkey.internal.math.Point;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.crypto.params.ECDomainParameters;
import org.bouncycastle.crypto.params.ECPublicKeyParameters;
import org.bouncycastle.math.ec.ECAlgorithms;
import org.bouncycastle.math.ec.ECPoint;
import org.bouncycastle.util.BigIntegers;

/** Verifies ECDSA signatures in the encodings that other programs write. A malformed one fails. */
public final class EcdsaEncodings {
    /** Two numbers of 66 bytes, with their signs and headers. */
    private static final int MAX_DER_BYTES = 141;

    /** Bitcoin and Ethereum add this to a recovery id. */
    private static final int LEGACY_ID = 27;

    /** EIP-155: v is 35, plus twice the chain's id, plus the recovery id. */
    private static final int FIRST_CHAIN_V = 35;

    private static final int MAX_V_BYTES = 5;

    /** BIP-137: the first byte is 27, plus 4 times the type of address from 0 to 3, plus the recovery id. */
    private static final int LAST_BITCOIN_HEADER = 42;

    private record Pair(BigInteger r, BigInteger s) {}

    private EcdsaEncodings() {}

    /** Verifies a DER signature over a digest of any length. */
    public static boolean der(Point key, byte[] digest, byte[] signature) {
        return parse(signature).filter(pair -> holds(key, digest, pair)).isPresent();
    }

    /** Verifies r, s and a recovery id. With a wrong id, the signature would recover somebody else's key. */
    public static boolean recoverable(Point key, byte[] digest, byte[] signature) {
        return isRecoverable(key, signature) && (idLast(key, digest, signature) || idFirst(key, digest, signature));
    }

    /** Tells whether bytes are the one encoding that DER allows for two integers. */
    public static boolean isStrictDer(byte[] signature) {
        return parse(signature).isPresent();
    }

    private static int rawLength(Point key) {
        return 2 * key.group().scalarLength();
    }

    /** Tells whether bytes have the length of r, s and a recovery id, and are not DER that was cut short. */
    static boolean isRecoverable(Point key, byte[] signature) {
        int extra = signature.length - rawLength(key);
        if (extra <= 1 || extra > MAX_V_BYTES || key.group().curve() != Curve.SECP256K1) {
            return extra == 1;
        }
        boolean der = HexFormat.of().formatHex(signature, 0, Integer.BYTES).matches("304.02(1f|20|21)");
        return !der && signature[rawLength(key)] != 0;
    }

    private static boolean idLast(Point key, byte[] digest, byte[] signature) {
        int length = rawLength(key);
        Pair pair = split(Arrays.copyOf(signature, length));
        if (!holds(key, digest, pair)) {
            return false;
        }
        int id = recoveryId(key, digest, pair);
        long v = new BigInteger(1, signature, length, signature.length - length).longValue();
        return (v >= FIRST_CHAIN_V && key.group().curve() == Curve.SECP256K1)
                ? (v - FIRST_CHAIN_V) % 2 == id
                : v == id || v == LEGACY_ID + id;
    }

    private static boolean idFirst(Point key, byte[] digest, byte[] signature) {
        int header = signature[0];
        if (key.group().curve() != Curve.SECP256K1
                || signature.length != rawLength(key) + 1
                || header < LEGACY_ID
                || header > LAST_BITCOIN_HEADER) {
            return false;
        }
        Pair pair = split(Arrays.copyOfRange(signature, 1, signature.length));
        return holds(key, digest, pair) && (header - LEGACY_ID) % 4 == recoveryId(key, digest, pair);
    }

    private static Optional<Pair> parse(byte[] der) {
        if (der.length == 0 || der.length > MAX_DER_BYTES) {
            return Optional.empty();
        }
        try {
            ASN1Sequence pair = ASN1Sequence.getInstance(der);
            // Without the comparison, anyone could turn a signature into other bytes that verify too.
            return pair.size() == 2 && Arrays.equals(der, pair.getEncoded(ASN1Encoding.DER))
                    ? Optional.of(new Pair(
                            ASN1Integer.getInstance(pair.getObjectAt(0)).getValue(),
                            ASN1Integer.getInstance(pair.getObjectAt(1)).getValue()))
                    : Optional.empty();
        } catch (IOException | RuntimeException e) {
            return Optional.empty();
        }
    }

    private static Pair split(byte[] signature) {
        int half = signature.length / 2;
        return new Pair(new BigInteger(1, signature, 0, half), new BigInteger(1, signature, half, half));
    }

    private static boolean holds(Point key, byte[] digest, Pair pair) {
        int half = rawLength(key) / 2;
        if (Stream.of(pair.r(), pair.s()).anyMatch(part -> part.signum() < 0 || part.bitLength() > half * Byte.SIZE)) {
            return false;
        }
        byte[] raw = new byte[2 * half];
        BigIntegers.asUnsignedByteArray(pair.r(), raw, 0, half);
        BigIntegers.asUnsignedByteArray(pair.s(), raw, half, half);
        return EcdsaAlgorithm.INSTANCE.verifies(key, digest, raw);
    }

    /** SEC 1, section 4.1.4: R = (e G + r Q) / s. The id says whether its y is odd and its x was reduced. */
    private static int recoveryId(Point key, byte[] digest, Pair pair) {
        ECPublicKeyParameters q = parameters(key);
        BigInteger n = q.getParameters().getN();
        BigInteger e = new BigInteger(1, digest).shiftRight(Math.max(0, Byte.SIZE * digest.length - n.bitLength()));
        BigInteger w = pair.s().modInverse(n);
        ECPoint r = ECAlgorithms.sumOfTwoMultiplies(
                        q.getParameters().getG(),
                        e.multiply(w).mod(n),
                        q.getQ(),
                        pair.r().multiply(w).mod(n))
                .normalize();
        return (r.getAffineYCoord().testBitZero() ? 1 : 0)
                + (r.getAffineXCoord().toBigInteger().equals(pair.r()) ? 0 : 2);
    }

    private static ECPublicKeyParameters parameters(Point key) {
        ECDomainParameters domain =
                new ECDomainParameters(NamedCurves.parameters(key.group().curve()));
        return new ECPublicKeyParameters(domain.getCurve().decodePoint(key.encodeUncompressed()), domain);
    }
}
