package dev.halfkey.client.internal.format;

import dev.halfkey.Curve;
import dev.halfkey.SigningException;
import dev.halfkey.client.internal.format.KeyFile.Part;
import dev.halfkey.internal.math.CurveForm;
import dev.halfkey.internal.math.Group;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.bouncycastle.asn1.ASN1BitString;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.jspecify.annotations.Nullable;

/** Reads a private key in any form. The parsers leave copies of it on the heap, which cannot be wiped. */
public final class PrivateKeys {
    private PrivateKeys() {}

    /**
     * Reads the one private key of a file.
     *
     * @param curve needed where the file names none
     * @param passphrase asked only if the key is encrypted; its answer is wiped
     */
    public static SecretKey read(byte[] file, @Nullable Curve curve, Supplier<char[]> passphrase) {
        List<Part> parts = KeyFile.parts(file);
        List<Part> secrets = parts.stream().filter(Part::isPrivate).toList();
        if (secrets.size() > 1) {
            throw PublicKeys.several();
        }
        Part part = (secrets.isEmpty() ? parts : secrets).get(0);
        SecretKey key = Refusals.unlessDamaged(() -> read(part, curve, passphrase));
        NamedCurves.checkExpected(key.scalar().group().curve(), curve);
        return key;
    }

    /** Brings a big-endian number to its width. Some writers drop leading zeros, and some add one as a sign. */
    static byte[] fit(byte[] number, int width) {
        int extra = Math.max(0, number.length - width);
        if (extra > 1 || (extra == 1 && number[0] != 0)) {
            throw Refusals.damaged();
        }
        byte[] fitted = new byte[width];
        System.arraycopy(number, extra, fitted, width - number.length + extra, number.length - extra);
        return fitted;
    }

    private static SecretKey read(Part part, @Nullable Curve curve, Supplier<char[]> passphrase) throws IOException {
        byte[] bytes = part.bytes();
        return switch (part.kind()) {
            case PKCS8 -> pkcs8(PrivateKeyInfo.getInstance(bytes));
            case ENCRYPTED_PKCS8 -> pkcs8(Decryption.pkcs8(bytes, passphrase));
            case SEC1 -> sec1(ASN1Sequence.getInstance(bytes), curve);
            case ENCRYPTED_SEC1 -> sec1(Decryption.sec1(bytes, part.text(), passphrase), curve);
            case OPENSSH -> OpenSsh.secret(bytes, passphrase);
            case JWK -> jwk(Objects.requireNonNull(part.jwk()));
            case EXTENDED -> extended(ExtendedKey.parse(bytes, curve));
            case WIF -> SecretKey.of(Curve.SECP256K1, bytes);
            case ED25519_PAIR -> WalletKeys.pair(bytes);
            case ETHEREUM_KEYSTORE -> EthereumKeystore.open(part.text(), passphrase);
            case BARE -> bare(bytes, part.text(), curve);
            case ODD_HEX -> oddHex(bytes, named(curve));
            case CERTIFICATE, PKCS7 -> throw notPrivate("a certificate");
            default -> throw notPrivate("a public key");
        };
    }

    private static SecretKey pkcs8(PrivateKeyInfo info) throws IOException {
        Curve curve = NamedCurves.ofAlgorithm(info.getPrivateKeyAlgorithm());
        SecretKey key = CurveForm.WEIERSTRASS.includes(curve)
                ? sec1(ASN1Sequence.getInstance(info.parsePrivateKey()), curve)
                : SecretKey.of(curve, octets(info.parsePrivateKey()));
        NamedCurves.checkExpected(key.scalar().group().curve(), curve);
        return matching(key, info.getPublicKeyData());
    }

    private static SecretKey sec1(ASN1Sequence sequence, @Nullable Curve otherwise) {
        ECPrivateKey key = ECPrivateKey.getInstance(sequence);
        ASN1Encodable parameters = key.getParametersObject();
        Curve curve = parameters == null ? named(otherwise) : NamedCurves.ofParameters(parameters);
        return matching(SecretKey.of(curve, octets(sequence.getObjectAt(1))), key.getPublicKey());
    }

    private static SecretKey jwk(Jwk jwk) {
        Curve curve = jwk.curve();
        return SecretKey.of(curve, jwk.secret().orElseThrow(() -> notPrivate("a public key")))
                .matching(jwk.point());
    }

    private static SecretKey extended(ExtendedKey.Fields fields) {
        if (!fields.isPrivate()) {
            throw notPrivate("a public key");
        }
        return SecretKey.of(fields.curve(), fields.key()).inTree(fields.chainCode(), fields.origin());
    }

    private static SecretKey bare(byte[] bytes, String written, @Nullable Curve named) {
        if (bytes.length % 2 == 1 && bytes.length > SecretKey.SEED_BYTES && isPoint(bytes)) {
            throw notPrivate("a public key");
        }
        if (named == Curve.ED25519 && bytes.length == WalletKeys.PAIR_BYTES) {
            // libsodium and Go keep the public key after the seed.
            return WalletKeys.pair(bytes);
        }
        if (named != Curve.P521 && Base58.decode(written, WalletKeys.PAIR_BYTES).isPresent()) {
            throw Refusals.bad("This looks like a Solana key pair in base58, but its private half does not match its"
                    + " public half. Copy it again.");
        }
        Curve curve = named(named);
        // Nothing else here would show that digits were lost in copying.
        int width = Group.of(curve).scalarLength();
        if (bytes.length != width
                && !(CurveForm.WEIERSTRASS.includes(curve) && bytes.length == width + 1 && bytes[0] == 0)) {
            throw Refusals.bad("The key has " + bytes.length + " bytes, but one on " + curve + " has " + width
                    + ". Check the curve, and keep any leading zeros.");
        }
        return SecretKey.of(curve, bytes);
    }

    /** A number of 521 bits has 131 digits and starts with a 1. Any other odd count may have lost a digit. */
    private static SecretKey oddHex(byte[] padded, Curve curve) {
        int width = Group.of(curve).scalarLength();
        if (curve != Curve.P521 || padded.length != width || padded[0] != 1) {
            throw Refusals.bad("The key has " + (2 * padded.length - 1) + " hex digits, but one on " + curve + " has "
                    + 2 * width + ". Check the curve, and keep any leading zeros.");
        }
        return SecretKey.of(curve, padded);
    }

    private static boolean isPoint(byte[] bytes) {
        return Curve.values().stream()
                .anyMatch(curve -> Group.of(curve).decodePublicKey(bytes).isPresent());
    }

    private static SecretKey matching(SecretKey key, @Nullable ASN1BitString stated) {
        Curve curve = key.scalar().group().curve();
        return stated == null ? key : key.matching(PublicKeys.point(curve, stated.getOctets()));
    }

    private static byte[] octets(ASN1Encodable value) {
        return ASN1OctetString.getInstance(value).getOctets();
    }

    private static Curve named(@Nullable Curve curve) {
        if (curve == null) {
            throw Refusals.bad("The key does not say which curve it is on. Name the curve.");
        }
        return curve;
    }

    private static SigningException notPrivate(String what) {
        return Refusals.bad("This is " + what + ", where a private key is needed. Use the private key's file.");
    }
}
