package dev.halfkey.internal.algorithm;

import dev.halfkey.Curve;
import dev.halfkey.Hash;
import dev.halfkey.internal.math.Point;
import java.util.Optional;
import org.bouncycastle.math.ec.rfc8032.Ed25519;

/** Pure Ed25519, as in RFC 8032, section 5.1. */
public final class Ed25519Algorithm implements Algorithm {
    /** The only instance. */
    public static final Ed25519Algorithm INSTANCE = new Ed25519Algorithm();

    private Ed25519Algorithm() {}

    @Override
    public String name() {
        return "Ed25519";
    }

    @Override
    public int rawLength(Curve curve) {
        return Ed25519.SIGNATURE_SIZE;
    }

    /** From RFC 8410. */
    @Override
    public Optional<String> oid(Hash hash) {
        return Optional.of("1.3.101.112");
    }

    @Override
    public boolean verifies(Point key, byte[] message, byte[] raw) {
        return raw.length == Ed25519.SIGNATURE_SIZE
                && Ed25519.verify(raw, 0, key.encode(), 0, message, 0, message.length);
    }
}
