package dev.halfkey.example;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.math.BigInteger;
import org.bouncycastle.asn1.x9.X9ECParameters;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.ec.CustomNamedCurves;
import org.bouncycastle.crypto.hash2curve.impl.XmdMessageExpansion;
import org.bouncycastle.math.ec.ECPoint;
import org.bouncycastle.util.Arrays;

/** Verifies by RFC 9591, appendix B, with Bouncy Castle's arithmetic and hashing. */
final class IndependentSchnorr {
    private static final X9ECParameters P256 = CustomNamedCurves.getByName("P-256");

    private IndependentSchnorr() {}

    static void assertValid(byte[] publicKey, byte[] message, byte[] signature) {
        assertEquals(65, signature.length);
        byte[] r = Arrays.copyOf(signature, 33);
        ECPoint q = P256.getCurve().decodePoint(publicKey);
        byte[] wide = new XmdMessageExpansion(new SHA256Digest(), 128)
                .expandMessage(
                        Arrays.concatenate(r, q.getEncoded(true), message),
                        "FROST-P256-SHA256-v1chal".getBytes(US_ASCII),
                        48);
        BigInteger c = new BigInteger(1, wide).mod(P256.getN());

        assertEquals(
                P256.getCurve().decodePoint(r).add(q.multiply(c)),
                P256.getG().multiply(new BigInteger(1, signature, 33, 32)));
    }
}
