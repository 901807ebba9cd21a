package dev.halfkey.client;

import dev.halfkey.Curve;
import dev.halfkey.SigningException;
import dev.halfkey.client.internal.format.Ethereum;
import dev.halfkey.client.internal.format.ExtendedKey;
import dev.halfkey.client.internal.format.JcaKeys;
import dev.halfkey.client.internal.format.Jwk;
import dev.halfkey.client.internal.format.OpenSsh;
import dev.halfkey.client.internal.format.PublicKeys;
import dev.halfkey.client.internal.format.SignatureFile;
import dev.halfkey.internal.Suites;
import dev.halfkey.internal.algorithm.Algorithm;
import dev.halfkey.internal.algorithm.SigningInput;
import dev.halfkey.internal.derive.KeyPath;
import dev.halfkey.internal.math.Point;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.UnsafeByteOperations;
import java.nio.charset.StandardCharsets;
import java.security.PublicKey;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Anyone's public key: read it, write it in another format, or verify with it. It needs no home and no server, and is
 * immutable. Bad input fails with {@link SigningException}.
 *
 * <p>A signature may be DER, raw or recoverable, and binary, base64 or hex. DER must be strict. High s is accepted. On
 * secp256k1 the recovery id may be an EIP-155 {@code v} of any chain, or come first as in Bitcoin's signed messages.
 */
public final class VerifyingKey {
    private final ExtendedKey key;
    private final Algorithm algorithm;

    /** A key file does not say how its key signs, so this takes the curve's usual algorithm. */
    VerifyingKey(ExtendedKey key) {
        this(key, Suites.usualFor(key.point().group().curve()).algorithm());
    }

    VerifyingKey(ExtendedKey key, Algorithm algorithm) {
        this.key = key;
        this.algorithm = algorithm;
    }

    /** Wraps any provider's ECDSA or Ed25519 key. */
    public static VerifyingKey of(PublicKey key) {
        return new VerifyingKey(ExtendedKey.plain(JcaKeys.point(key)));
    }

    /**
     * Reads the content of a file: any {@link KeyFormat} but an address, a certificate request, or a certificate chain
     * with its leaf first. Certificates are not validated.
     *
     * @param curve null, or the curve that the key must be on. A compressed point in hex may need it.
     */
    public static VerifyingKey read(byte[] file, @Nullable Curve curve) {
        return new VerifyingKey(PublicKeys.read(file, curve));
    }

    /** Returns the curve. */
    public Curve curve() {
        return key.point().group().curve();
    }

    /** Returns the key for the JDK, with a named curve. */
    public PublicKey publicKey() {
        return JcaKeys.publicKey(key.point());
    }

    /** Returns a child key, as {@link SigningKey#derive} does. A key that was read must have come from an xpub. */
    public VerifyingKey derive(String steps) {
        return new VerifyingKey(key.derive(KeyPath.parse(steps)), algorithm);
    }

    /** Writes the key, or says why the format does not fit its curve. Text is ASCII, with no line break at its end. */
    public byte[] encode(KeyFormat format) {
        return format == KeyFormat.DER
                ? JcaKeys.encode(key.point())
                : text(format).getBytes(StandardCharsets.US_ASCII);
    }

    /** Tells whether a signature is this key's on a message, under the curve's default hash. */
    public boolean verify(byte[] message, byte[] signature) {
        return verify(algorithm.prepareMessage(curve(), null, UnsafeByteOperations.unsafeWrap(message)), signature);
    }

    /** Tells whether a signature is this key's on a digest from any hash. ECDSA only. */
    public boolean verifyDigest(byte[] digest, byte[] signature) {
        return verify(algorithm.prepareDigest(null, ByteString.copyFrom(digest)), signature);
    }

    /** Keys are equal if they are the same point of the same curve. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof VerifyingKey that && toString().equals(that.toString());
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }

    @Override
    public String toString() {
        return curve() + " " + text(KeyFormat.HEX);
    }

    private boolean verify(SigningInput input, byte[] signature) {
        return SignatureFile.verifies(
                signature, algorithm, key.point(), input.value().toByteArray());
    }

    private String text(KeyFormat format) {
        Point point = key.point();
        if (format == KeyFormat.PEM) {
            return PublicKeys.pem(point);
        }
        if (format == KeyFormat.JWK) {
            return Jwk.encode(point);
        }
        if (format == KeyFormat.SSH) {
            return OpenSsh.encode(point);
        }
        if (format == KeyFormat.XPUB) {
            return key.xpub();
        }
        return format == KeyFormat.ETHEREUM
                ? Ethereum.address(point)
                : HexFormat.of().formatHex(point.encode());
    }
}
