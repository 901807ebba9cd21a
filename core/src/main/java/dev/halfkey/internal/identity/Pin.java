package dev.halfkey.internal.identity;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.util.Arrays;
import java.util.HexFormat;
import org.bouncycastle.math.ec.rfc8032.Ed25519;

/** The name of a client, server or party: its Ed25519 public key. People see it as 64 hex digits. */
public record Pin(ByteString bytes) {
    /** The length in bytes. */
    public static final int LENGTH = 32;

    /** What precedes an Ed25519 key in a SubjectPublicKeyInfo (RFC 8410). */
    private static final byte[] INFO_PREFIX = HexFormat.of().parseHex("302a300506032b6570032100");

    /** Refuses the wrong length. */
    public Pin {
        if (bytes.size() != LENGTH) {
            throw malformed();
        }
    }

    /** Parses what {@link #toString} wrote, in either case. */
    public static Pin parse(String text) {
        try {
            return new Pin(ByteString.copyFrom(HexFormat.of().parseHex(text.strip())));
        } catch (IllegalArgumentException e) {
            throw malformed();
        }
    }

    /** Returns the key in a certificate. Nothing else in the certificate has any meaning. */
    public static Pin of(Certificate certificate) throws CertificateException {
        byte[] info = certificate.getPublicKey().getEncoded();
        int prefix = INFO_PREFIX.length;
        if (info.length != prefix + LENGTH || !Arrays.equals(info, 0, prefix, INFO_PREFIX, 0, prefix)) {
            throw new CertificateException("The peer's key is not an Ed25519 key");
        }
        return new Pin(ByteString.copyFrom(info, prefix, LENGTH));
    }

    /** Tells whether this party made a signature with {@link Identity#sign}. */
    public boolean signed(byte[] message, ByteString signature) {
        return signature.size() == Ed25519.SIGNATURE_SIZE
                && Ed25519.verify(
                        signature.toByteArray(),
                        0,
                        bytes.toByteArray(),
                        0,
                        Identity.CONTEXT,
                        message,
                        0,
                        message.length);
    }

    @Override
    public String toString() {
        return HexFormat.of().formatHex(bytes.toByteArray());
    }

    private static SigningException malformed() {
        return new SigningException(ErrorCode.BAD_INPUT, "A pin is 64 hex digits. Copy it from the other server.");
    }
}
