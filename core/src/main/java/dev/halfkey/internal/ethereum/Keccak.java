package dev.halfkey.internal.ethereum;

import java.security.MessageDigest;
import org.bouncycastle.jcajce.provider.digest.Keccak.Digest256;

/** Keccak-256, which differs from SHA3-256 in its padding and which the JDK lacks. */
public final class Keccak {
    private Keccak() {}

    /** Returns a fresh instance, which needs no registered provider. */
    public static MessageDigest newDigest() {
        return new Digest256();
    }

    /** Hashes some bytes. */
    public static byte[] of(byte[] bytes) {
        return newDigest().digest(bytes);
    }
}
