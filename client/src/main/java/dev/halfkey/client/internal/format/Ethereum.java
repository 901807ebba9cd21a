package dev.halfkey.client.internal.format;

import dev.halfkey.Curve;
import dev.halfkey.internal.ethereum.Keccak;
import dev.halfkey.internal.math.Point;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;

/** Ethereum addresses. */
public final class Ethereum {
    static final int ADDRESS_BYTES = 20;

    private Ethereum() {}

    /** Returns the address, with the mixed-case checksum of EIP-55. */
    public static String address(Point point) {
        if (point.group().curve() != Curve.SECP256K1) {
            throw Refusals.bad("Ethereum addresses exist only on secp256k1, and this key is on "
                    + point.group().curve() + ". Use another format.");
        }
        byte[] whole = point.encodeUncompressed();
        byte[] hash = Keccak.of(Arrays.copyOfRange(whole, 1, whole.length));
        String digits = HexFormat.of().formatHex(hash, hash.length - ADDRESS_BYTES, hash.length);
        String checksum = HexFormat.of().formatHex(Keccak.of(digits.getBytes(StandardCharsets.US_ASCII)));
        StringBuilder address = new StringBuilder("0x");
        for (int i = 0; i < digits.length(); i++) {
            address.append(checksum.charAt(i) >= '8' ? Character.toUpperCase(digits.charAt(i)) : digits.charAt(i));
        }
        return address.toString();
    }
}
