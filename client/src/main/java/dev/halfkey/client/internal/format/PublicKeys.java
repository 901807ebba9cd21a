package dev.halfkey.client.internal.format;

import dev.halfkey.Curve;
import dev.halfkey.SigningException;
import dev.halfkey.client.internal.format.KeyFile.Kind;
import dev.halfkey.client.internal.format.KeyFile.Part;
import dev.halfkey.internal.math.CurveForm;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.bouncycastle.asn1.pkcs.CertificationRequest;
import org.bouncycastle.asn1.x509.Certificate;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads a public key in any form, and checks that it is a point of its curve. */
public final class PublicKeys {
    private static final int PEM_COLUMNS = 64;

    private PublicKeys() {}

    /** Reads the one key of a file, or that of the first certificate in a chain. */
    public static ExtendedKey read(byte[] file, @Nullable Curve curve) {
        List<Part> parts =
                KeyFile.parts(file).stream().filter(part -> !part.isPrivate()).toList();
        if (parts.isEmpty()) {
            throw privateKey();
        }
        if (parts.stream().filter(part -> part.kind() != Kind.CERTIFICATE).count() > 1) {
            throw several();
        }
        ExtendedKey key = Refusals.unlessDamaged(() -> read(parts.get(0), curve));
        NamedCurves.checkExpected(key.point().group().curve(), curve);
        return key;
    }

    /** Returns the form of RFC 7468, without the last line break. */
    public static String pem(Point point) {
        Base64.Encoder encoder = Base64.getMimeEncoder(PEM_COLUMNS, "\n".getBytes(StandardCharsets.US_ASCII));
        return "-----BEGIN PUBLIC KEY-----\n" + encoder.encodeToString(JcaKeys.encode(point))
                + "\n-----END PUBLIC KEY-----";
    }

    static Point point(SubjectPublicKeyInfo info) {
        return point(
                NamedCurves.ofAlgorithm(info.getAlgorithm()),
                info.getPublicKeyData().getOctets());
    }

    static Point point(Curve curve, byte[] encoded) {
        return Group.of(curve)
                .decodePublicKey(encoded)
                .orElseThrow(() -> Refusals.bad("The public key is not a point of " + curve + ". Copy it again."));
    }

    static SigningException several() {
        return Refusals.bad("The file holds several keys. Put the one to use in a file of its own.");
    }

    private static ExtendedKey read(Part part, @Nullable Curve curve) {
        byte[] bytes = part.bytes();
        if (part.kind() == Kind.EXTENDED) {
            ExtendedKey.Fields fields = ExtendedKey.parse(bytes, curve);
            if (fields.isPrivate()) {
                throw privateKey();
            }
            return new ExtendedKey(point(fields.curve(), fields.key()), fields.chainCode(), fields.origin());
        }
        return ExtendedKey.plain(
                switch (part.kind()) {
                    case PUBLIC_KEY -> point(SubjectPublicKeyInfo.getInstance(bytes));
                    case CERTIFICATE -> point(Certificate.getInstance(bytes).getSubjectPublicKeyInfo());
                    case CERTIFICATE_REQUEST ->
                        point(CertificationRequest.getInstance(bytes)
                                .getCertificationRequestInfo()
                                .getSubjectPublicKeyInfo());
                    case PKCS7 ->
                        throw Refusals.bad("This is a PKCS#7 bundle. Unpack it with 'openssl pkcs7 -print_certs'.");
                    case SSH_PUBLIC_KEY -> OpenSsh.point(bytes);
                    case JWK -> Objects.requireNonNull(part.jwk()).point();
                    case ODD_HEX ->
                        throw Refusals.bad(
                                "The key has an odd number of hex digits. Copy it again, with any leading zeros.");
                    default -> bare(bytes, part.text(), curve);
                });
    }

    private static Point bare(byte[] bytes, String written, @Nullable Curve named) {
        if (bytes.length == Ethereum.ADDRESS_BYTES) {
            throw Refusals.bad("This looks like an Ethereum address, which is only a hash. Use the public key.");
        }
        List<Point> fitting = (named == null ? Curve.values() : List.of(named))
                .stream().flatMap(curve -> bareOn(curve, bytes).stream()).toList();
        if (fitting.isEmpty()) {
            // A Solana address is an Ed25519 key in base58, whose digits are all valid base64 too.
            return Base58.decode(written, SecretKey.SEED_BYTES)
                    .flatMap(address -> bareOn(Curve.ED25519, address))
                    .orElseThrow(() -> Refusals.bad("These " + bytes.length + " bytes are not a public key on "
                            + (named == null ? "any supported curve" : named)
                            + ". Check that the key is whole, and public."));
        }
        if (fitting.size() > 1) {
            throw Refusals.bad("This point lies on both P-256 and secp256k1. Name its curve.");
        }
        return fitting.get(0);
    }

    /** Ethereum's tools leave the leading 04 off an uncompressed point. */
    private static Optional<Point> bareOn(Curve curve, byte[] bytes) {
        Group group = Group.of(curve);
        boolean unmarked = CurveForm.WEIERSTRASS.includes(curve) && bytes.length == 2 * (group.pointLength() - 1);
        return group.decodePublicKey(unmarked ? Arrays.prepend(bytes, (byte) 4) : bytes);
    }

    private static SigningException privateKey() {
        return Refusals.bad("This is a private key, where a public one is needed. Export its public key.");
    }
}
