package dev.halfkey.client.internal.x509;

import dev.halfkey.Hash;
import dev.halfkey.SignatureValue;
import dev.halfkey.Traffic;
import dev.halfkey.shaded.protobuf.ByteString;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Date;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.cert.X509v3CertificateBuilder;

/** The certificate of a key that no authority has certified. A KeyStore cannot hold a key without one. */
public final class SelfSigned {
    /** RFC 5280, section 4.1.2.5: the date that means no expiry. */
    private static final Instant NEVER = Instant.parse("9999-12-31T23:59:59Z");

    private static final Duration CLOCK_SKEW = Duration.ofDays(1);
    private static final int SERIAL_BYTES = 16;
    private static final int MAX_COMMON_NAME = 64;

    private SelfSigned() {}

    /** Returns a self-signed certificate in DER, at the cost of one signature. */
    public static ByteString create(Signatory key, String name, Instant created) {
        return build(key, commonName(name), commonName(name), created);
    }

    /**
     * Returns a certificate that carries the public key and no valid signature, and whose issuer says so. It serves
     * while the key's servers cannot or will not sign.
     */
    public static ByteString standIn(Signatory key, String name, Instant created) {
        byte[] ones = new byte[64];
        Arrays.fill(ones, (byte) 1);
        SignatureValue filler = SignatureValue.of(key.curve(), ones, 0, Traffic.of(0, 0, 0));
        Signatory nobody = new Signatory(key.algorithm(), key.curve(), key.publicKey(), unused -> filler.encoded());
        return build(
                nobody, commonName("Unsigned stand-in: the Halfkey server did not sign"), commonName(name), created);
    }

    private static ByteString build(Signatory key, X500Name issuer, X500Name subject, Instant created) {
        byte[] serial = Hash.SHA256.newDigest().digest(key.publicKey().getEncoded());
        try {
            return ByteString.copyFrom(new X509v3CertificateBuilder(
                            issuer,
                            new BigInteger(1, serial, 0, SERIAL_BYTES),
                            Date.from(created.minus(CLOCK_SKEW)),
                            Date.from(NEVER),
                            subject,
                            key.keyInfo())
                    .build(key.contentSigner())
                    .getEncoded());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static X500Name commonName(String name) {
        return new X500NameBuilder()
                .addRDN(BCStyle.CN, name.substring(0, Math.min(name.length(), MAX_COMMON_NAME)))
                .build();
    }
}
