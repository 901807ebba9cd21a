package dev.halfkey.client.internal.format;

import dev.halfkey.Curve;
import dev.halfkey.internal.math.CurveForm;
import dev.halfkey.internal.math.Point;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.spec.X509EncodedKeySpec;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;

/** Points as the JDK's public keys, and back. */
public final class JcaKeys {
    private JcaKeys() {}

    /** Returns the key with a named curve and, for ECDSA, an uncompressed point, which every reader accepts. */
    public static PublicKey publicKey(Point point) {
        Curve curve = point.group().curve();
        try {
            return KeyFactory.getInstance(CurveForm.WEIERSTRASS.includes(curve) ? "EC" : "Ed25519")
                    .generatePublic(new X509EncodedKeySpec(encode(point)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This Java runtime cannot hold a " + curve + " public key", e);
        }
    }

    /** Returns the point of any provider's key, or refuses with {@code BAD_INPUT} a key of another kind. */
    public static Point point(PublicKey key) {
        return Refusals.unlessDamaged(() -> PublicKeys.point(SubjectPublicKeyInfo.getInstance(key.getEncoded())));
    }

    /** Returns the DER of a SubjectPublicKeyInfo. */
    public static byte[] encode(Point point) {
        try {
            return new SubjectPublicKeyInfo(NamedCurves.algorithm(point.group().curve()), whole(point)).getEncoded();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns SEC1's uncompressed form, or RFC 8032's on Ed25519. */
    static byte[] whole(Point point) {
        return CurveForm.WEIERSTRASS.includes(point.group().curve()) ? point.encodeUncompressed() : point.encode();
    }
}
