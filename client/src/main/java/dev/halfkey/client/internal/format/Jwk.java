package dev.halfkey.client.internal.format;

import dev.halfkey.Curve;
import dev.halfkey.internal.math.CurveForm;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;

/** JSON Web Keys (RFC 7518, section 6.2, and RFC 8037). */
public final class Jwk {
    private final JsonObjects.Members members;

    private Jwk(JsonObjects.Members members) {
        this.members = members;
    }

    /** Returns every key in a text, whether it stands alone, in a set or in another document. */
    static List<Jwk> findAll(String text) {
        return JsonObjects.having("kty", text).stream().map(Jwk::new).toList();
    }

    /** Writes the members in the order and form that an RFC 7638 thumbprint hashes. */
    public static String encode(Point point) {
        Curve curve = point.group().curve();
        byte[] whole = JcaKeys.whole(point);
        if (CurveForm.EDWARDS.includes(curve)) {
            return "{\"crv\":\"Ed25519\",\"kty\":\"OKP\",\"x\":\"" + base64(whole, 0, whole.length) + "\"}";
        }
        int middle = 1 + whole.length / 2;
        return "{\"crv\":\"" + curve + "\",\"kty\":\"EC\",\"x\":\"" + base64(whole, 1, middle) + "\",\"y\":\""
                + base64(whole, middle, whole.length) + "\"}";
    }

    Curve curve() {
        String type = member("kty").orElseThrow(Refusals::damaged);
        if (!type.equals("EC") && !type.equals("OKP")) {
            throw Refusals.foreign(type.equals("RSA") ? "an RSA key" : "a JWK of neither type EC nor OKP");
        }
        String name = member("crv").orElseThrow(Refusals::damaged);
        Curve curve = Curve.values().stream()
                .filter(known -> known.name().equals(name) || (known == Curve.SECP256K1 && name.equals("P-256K")))
                .findFirst()
                .orElseThrow(() -> NamedCurves.unsupported(name));
        if (CurveForm.WEIERSTRASS.includes(curve) != type.equals("EC")) {
            throw Refusals.bad("The JWK's kty is " + type + ", which does not go with " + curve + ". Export it again.");
        }
        return curve;
    }

    Point point() {
        Curve curve = curve();
        byte[] x = bytes("x").orElseThrow(Refusals::damaged);
        if (CurveForm.EDWARDS.includes(curve)) {
            return PublicKeys.point(curve, x);
        }
        int width = Group.of(curve).pointLength() - 1;
        byte[] whole = new byte[1 + 2 * width];
        whole[0] = 4;
        System.arraycopy(PrivateKeys.fit(x, width), 0, whole, 1, width);
        System.arraycopy(PrivateKeys.fit(bytes("y").orElseThrow(Refusals::damaged), width), 0, whole, 1 + width, width);
        return PublicKeys.point(curve, whole);
    }

    boolean isPrivate() {
        return !members.get("d").isEmpty();
    }

    Optional<byte[]> secret() {
        return bytes("d");
    }

    private Optional<byte[]> bytes(String name) {
        return member(name).map(value -> TextEncodings.base64(value).orElseThrow(Refusals::damaged));
    }

    private Optional<String> member(String name) {
        List<String> values = members.get(name);
        if (values.size() > 1) {
            throw PublicKeys.several();
        }
        return values.stream().findFirst();
    }

    private static String base64(byte[] bytes, int from, int to) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(Arrays.copyOfRange(bytes, from, to));
    }
}
