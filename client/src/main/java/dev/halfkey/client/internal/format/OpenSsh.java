package dev.halfkey.client.internal.format;

import dev.halfkey.Curve;
import dev.halfkey.internal.math.CurveForm;
import dev.halfkey.internal.math.Point;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.bouncycastle.crypto.params.AsymmetricKeyParameter;
import org.bouncycastle.crypto.params.ECPrivateKeyParameters;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.crypto.util.OpenSSHPrivateKeyUtil;
import org.bouncycastle.crypto.util.OpenSSHPublicKeyUtil;
import org.bouncycastle.crypto.util.PublicKeyFactory;
import org.bouncycastle.util.BigIntegers;
import org.bouncycastle.util.Strings;

/** OpenSSH's public key lines (RFC 5656 and RFC 8709) and private key files. */
public final class OpenSsh {
    private static final Map<Curve, String> TYPES = Map.of(
            Curve.P256, "ecdsa-sha2-nistp256",
            Curve.P384, "ecdsa-sha2-nistp384",
            Curve.P521, "ecdsa-sha2-nistp521",
            Curve.ED25519, "ssh-ed25519");
    private static final int MAGIC_BYTES = "openssh-key-v1\0".length();

    /** The ciphers that Bouncy Castle decrypts. */
    private static final Pattern CIPHERS =
            Pattern.compile("aes(128|192|256)-(ctr|cbc)|(aes(128|256)-gcm|chacha20-poly1305)@openssh\\.com");

    private static final String REMOVE_PASSPHRASE = "take the passphrase off a copy with 'ssh-keygen -p -f COPY'.";

    private OpenSsh() {}

    /** Returns a line of {@code authorized_keys}, without a comment. */
    public static String encode(Point point) {
        String type = TYPES.get(point.group().curve());
        if (type == null) {
            throw Refusals.bad("SSH has no key type for " + point.group().curve() + ". Use a key on another curve.");
        }
        byte[] blob = Refusals.unlessDamaged(
                () -> OpenSSHPublicKeyUtil.encodePublicKey(PublicKeyFactory.createKey(JcaKeys.encode(point))));
        return type + " " + Base64.getEncoder().encodeToString(blob);
    }

    static Point point(byte[] blob) {
        ByteBuffer fields = ByteBuffer.wrap(blob);
        String type = new String(next(fields), StandardCharsets.US_ASCII);
        Curve curve = Curve.values().stream()
                .filter(candidate -> type.equals(TYPES.get(candidate)))
                .findFirst()
                .orElseThrow(() -> Refusals.foreign(
                        type.equals("ssh-rsa") ? "an RSA key" : "an SSH certificate, or a DSA or security-token key"));
        if (CurveForm.WEIERSTRASS.includes(curve)) {
            next(fields);
        }
        return PublicKeys.point(curve, next(fields));
    }

    static SecretKey secret(byte[] file, Supplier<char[]> passphrase) {
        // The header is in the clear, so a key of another kind is refused before its passphrase is asked for.
        ByteBuffer header = ByteBuffer.wrap(file).position(MAGIC_BYTES);
        String cipher = new String(next(header), StandardCharsets.US_ASCII);
        next(header);
        next(header);
        if (header.getInt() > 1) {
            throw PublicKeys.several();
        }
        Point point = point(next(header));
        Curve curve = point.group().curve();
        ByteBuffer section = ByteBuffer.wrap(next(header));
        byte[] secret = cipher.equals("none") ? plain(section, curve) : decrypt(file, cipher, passphrase);
        return SecretKey.of(curve, secret).matching(point);
    }

    /** PuTTYgen pads the section to 16 bytes, which OpenSSH accepts and Bouncy Castle's parser does not. */
    private static byte[] plain(ByteBuffer section, Curve curve) {
        // Two check numbers, the type, an ECDSA key's curve and the public key come before the secret.
        section.getLong();
        for (int field = CurveForm.WEIERSTRASS.includes(curve) ? 3 : 2; field > 0; field--) {
            next(section);
        }
        byte[] secret = next(section);
        return CurveForm.WEIERSTRASS.includes(curve) ? secret : Arrays.copyOf(secret, SecretKey.SEED_BYTES);
    }

    private static byte[] decrypt(byte[] file, String cipher, Supplier<char[]> passphrase) {
        if (!CIPHERS.matcher(cipher).matches()) {
            throw cipher.matches("[\\w@.-]{1,40}")
                    ? Refusals.bad("The key's cipher, " + cipher + ", is not supported. First " + REMOVE_PASSPHRASE)
                    : Refusals.damaged();
        }
        AsymmetricKeyParameter key;
        try {
            key = Decryption.with(
                    passphrase,
                    chars -> OpenSSHPrivateKeyUtil.parsePrivateKeyBlob(file, Strings.toUTF8ByteArray(chars)));
        } catch (NoSuchMethodError e) {
            throw Refusals.bad("An encrypted OpenSSH key needs Bouncy Castle's bcprov 1.85 or later, and this"
                    + " application has an older one. Upgrade it, or " + REMOVE_PASSPHRASE);
        }
        return key instanceof ECPrivateKeyParameters ec
                ? BigIntegers.asUnsignedByteArray(ec.getD())
                : ((Ed25519PrivateKeyParameters) key).getEncoded();
    }

    private static byte[] next(ByteBuffer fields) {
        int length = fields.getInt();
        if (length > fields.remaining()) {
            throw Refusals.damaged();
        }
        byte[] field = new byte[length];
        fields.get(field);
        return field;
    }
}
