package dev.halfkey.internal.paillier;

import dev.halfkey.shaded.protobuf.ByteString;
import java.math.BigInteger;

/** A unit mod N^2. Only {@link PaillierPublicKey} makes one from a peer's bytes. */
public final class Ciphertext {
    private final BigInteger value;
    private final int length;

    Ciphertext(BigInteger value, int length) {
        this.value = value;
        this.length = length;
    }

    BigInteger value() {
        return value;
    }

    /** Returns the value at twice the width of N. */
    public ByteString encode() {
        return ByteString.copyFrom(FixedWidth.encodeVartime(value, length));
    }
}
