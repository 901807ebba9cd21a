package dev.halfkey;

import dev.halfkey.internal.ethereum.Keccak;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;

/** A hash that reduces a message to the digest that ECDSA signs. Any of them works on any ECDSA curve. */
public final class Hash {
    /** SHA-256. */
    public static final Hash SHA256 = new Hash("SHA-256", 32);

    /** SHA-384. */
    public static final Hash SHA384 = new Hash("SHA-384", 48);

    /** SHA-512. */
    public static final Hash SHA512 = new Hash("SHA-512", 64);

    /** Ethereum's Keccak-256, which is not SHA3-256. The JDK does not have it, but {@link #newDigest} does. */
    public static final Hash KECCAK256 = new Hash("Keccak-256", 32);

    private static final List<Hash> VALUES = List.of(SHA256, SHA384, SHA512, KECCAK256);

    private final String name;
    private final int length;

    private Hash(String name, int length) {
        this.name = name;
        this.length = length;
    }

    /** Returns every hash of this release. */
    public static List<Hash> values() {
        return VALUES;
    }

    /**
     * Finds a hash by a name such as {@code sha256} or {@code SHA-256}.
     *
     * @throws SigningException with {@link ErrorCode#BAD_INPUT} if there is none
     */
    public static Hash forName(String name) {
        return Names.find("hash", name, VALUES, hash -> List.of(hash.name));
    }

    /** Returns the JCA name. */
    public String name() {
        return name;
    }

    /** Returns the length of a digest in bytes. */
    public int length() {
        return length;
    }

    /** Returns a fresh instance of the hash. */
    public MessageDigest newDigest() {
        if (this == KECCAK256) {
            return Keccak.newDigest();
        }
        try {
            return MessageDigest.getInstance(name);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("This Java runtime has no " + name, e);
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
