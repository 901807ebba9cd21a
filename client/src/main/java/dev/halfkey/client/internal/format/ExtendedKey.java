package dev.halfkey.client.internal.format;

import dev.halfkey.Curve;
import dev.halfkey.Hash;
import dev.halfkey.internal.derive.DerivedKey;
import dev.halfkey.internal.derive.KeyPath;
import dev.halfkey.internal.math.Point;
import dev.halfkey.shaded.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.bouncycastle.crypto.digests.RIPEMD160Digest;
import org.jspecify.annotations.Nullable;

/**
 * A public key with its place in a BIP-32 tree.
 *
 * @param chainCode empty if the key came from a form that has none
 * @param origin depth, parent fingerprint and child number, or empty for a root
 */
public record ExtendedKey(Point point, byte[] chainCode, ByteString origin) {
    /** The length of a serialised key. */
    private static final int BYTES = 78;

    private static final int XPUB = 0x0488b21e;
    private static final int XPRV = 0x0488ade4;
    private static final int ORIGIN_BYTES = 9;
    private static final int FINGERPRINT_BYTES = 4;
    private static final int CHAIN_CODE_AT = Integer.BYTES + ORIGIN_BYTES;
    private static final int KEY_AT = 45;

    /** A serialised key, taken apart. {@code key} is a point, or a zero byte and a scalar. */
    record Fields(boolean isPrivate, Curve curve, ByteString origin, byte[] chainCode, byte[] key) {}

    /** Wraps a key that has no children. */
    public static ExtendedKey plain(Point point) {
        return new ExtendedKey(point, new byte[0], ByteString.EMPTY);
    }

    /** Returns the key at the end of a path from this one. */
    public ExtendedKey derive(KeyPath path) {
        if (path.isRoot()) {
            return this;
        }
        checkChainCode();
        ExtendedKey key = this;
        for (int index : path.indices()) {
            key = key.child(index);
        }
        return key;
    }

    /** Returns the xpub. */
    public String xpub() {
        if (point.group().curve() != Curve.SECP256K1) {
            // The form names no curve, so a wallet would derive addresses from it that nobody can spend from.
            throw Refusals.bad("An xpub is always read as secp256k1, and this key is on "
                    + point.group().curve() + ". Use another format.");
        }
        checkChainCode();
        if (origin.size() > ORIGIN_BYTES) {
            throw Refusals.bad("The key lies deeper than the 255 levels that an xpub can record. Use a shorter path.");
        }
        return Base58.encodeChecked(ByteBuffer.allocate(BYTES)
                .putInt(XPUB)
                .put(Arrays.copyOf(origin.toByteArray(), ORIGIN_BYTES))
                .put(chainCode)
                .put(point.encode())
                .array());
    }

    static boolean resembles(String value) {
        return value.matches("[xyztuv](prv|pub)[0-9A-Za-z]+");
    }

    /** The form names no curve: it is secp256k1 unless the caller knows better. */
    static Fields parse(byte[] bytes, @Nullable Curve named) {
        if (bytes.length != BYTES) {
            throw Refusals.damaged();
        }
        int version = ByteBuffer.wrap(bytes).getInt();
        if (version != XPUB && version != XPRV) {
            throw Refusals.bad("This extended key is for a test network or one type of address, which would be lost."
                    + " Convert it to an xprv or xpub.");
        }
        byte[] origin = Arrays.copyOfRange(bytes, Integer.BYTES, CHAIN_CODE_AT);
        if (origin[0] == 0 && !Arrays.equals(origin, new byte[ORIGIN_BYTES])) {
            throw Refusals.bad("This extended key has depth 0 but a parent or a child number, which BIP-32 forbids."
                    + " Export it again.");
        }
        Curve curve = named == null ? Curve.SECP256K1 : named;
        DerivedKey.checkCurve(curve);
        return new Fields(
                version == XPRV,
                curve,
                ByteString.copyFrom(origin),
                Arrays.copyOfRange(bytes, CHAIN_CODE_AT, KEY_AT),
                Arrays.copyOfRange(bytes, KEY_AT, BYTES));
    }

    private ExtendedKey child(int index) {
        DerivedKey child = DerivedKey.of(point, chainCode, new KeyPath(List.of(index)));
        int depth = (origin.isEmpty() ? 0 : origin.byteAt(0) & 0xff) + 1;
        // A key too deep for an xpub still signs and verifies. Its origin gets a length that xpub() refuses.
        byte[] place = ByteBuffer.allocate(depth > KeyPath.MAX_DEPTH ? ORIGIN_BYTES + 1 : ORIGIN_BYTES)
                .put((byte) Math.min(depth, KeyPath.MAX_DEPTH))
                .put(hash160(point.encode()), 0, FINGERPRINT_BYTES)
                .putInt(index)
                .array();
        return new ExtendedKey(child.publicKey(), child.chainCode(), ByteString.copyFrom(place));
    }

    private void checkChainCode() {
        if (chainCode.length == 0) {
            throw Refusals.bad("This public key has no chain code, so it has no children. Use an xpub.");
        }
    }

    private static byte[] hash160(byte[] bytes) {
        byte[] inner = Hash.SHA256.newDigest().digest(bytes);
        RIPEMD160Digest ripemd = new RIPEMD160Digest();
        ripemd.update(inner, 0, inner.length);
        byte[] hash = new byte[ripemd.getDigestSize()];
        ripemd.doFinal(hash, 0);
        return hash;
    }
}
