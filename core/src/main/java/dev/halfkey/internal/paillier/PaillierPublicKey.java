package dev.halfkey.internal.paillier;

import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.shaded.protobuf.ByteString;
import java.math.BigInteger;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A modulus N, and the one place where a peer's bytes become ciphertexts and units. Immutable. */
public final class PaillierPublicKey {
    private final BigInteger n;
    private final BigInteger nSquared;
    private final byte[] encoded;

    PaillierPublicKey(BigInteger n) {
        this.n = n;
        this.nSquared = n.multiply(n);
        this.encoded = FixedWidth.encodeVartime(n, (n.bitLength() + Byte.SIZE - 1) / Byte.SIZE);
    }

    /** Reads a modulus of exactly this size. A peer's is not fit for use until its {@link ModulusProof} holds. */
    public static PaillierPublicKey decode(ByteString field, int bits) throws Abort {
        PaillierCheck.MODULUS_SIZE.require(field.size() == bits / Byte.SIZE && field.byteAt(0) < 0);
        return new PaillierPublicKey(new BigInteger(1, field.toByteArray()));
    }

    /** Returns N. */
    public ByteString encode() {
        return ByteString.copyFrom(encoded);
    }

    /** Returns the bytes in N, and so in a plaintext or a unit. A ciphertext has twice as many. */
    public int length() {
        return encoded.length;
    }

    /** Decodes one ciphertext. */
    public Ciphertext ciphertext(ByteString field) throws Abort {
        BigInteger value = new BigInteger(1, Decode.bytes(field, 2 * length()));
        PaillierCheck.CIPHERTEXT_RANGE.require(value.signum() > 0 && value.compareTo(nSquared) < 0);
        PaillierCheck.CIPHERTEXT_UNIT.require(RandomIntegers.isUnit(value, n));
        return wrap(value);
    }

    /** Draws the randomness of one ciphertext. This is nearly all the cost of encrypting. */
    public Randomizer randomizer(SecureRandom random) {
        return randomizer(RandomIntegers.unit(n, random));
    }

    /** Encrypts a big-endian number that is no wider than N. */
    public Ciphertext encrypt(byte[] plaintext, Randomizer randomizer) {
        return add(wrap(randomizer.power()), plaintext);
    }

    /** Adds a big-endian number, no wider than N, to the plaintext. The result keeps the randomness of c. */
    public Ciphertext add(Ciphertext c, byte[] addend) {
        if (addend.length > length()) {
            throw new IllegalArgumentException("The plaintext is wider than the modulus");
        }
        // v + N encrypts as v does, and is as long as N however small v is.
        byte[] padded = FixedWidth.resize(encoded, length() + 1);
        FixedWidth.addTo(padded, addend, 1);
        BigInteger shift = new BigInteger(1, padded).multiply(n).add(BigInteger.ONE);
        Arrays.fill(padded, (byte) 0);
        return wrap(c.value().multiply(shift));
    }

    /** Adds two plaintexts. */
    public Ciphertext add(Ciphertext a, Ciphertext b) {
        return wrap(a.value().multiply(b.value()));
    }

    /** Decodes exactly {@code count} ciphertexts. */
    List<Ciphertext> ciphertexts(ByteString field, int count) throws Abort {
        int width = 2 * length();
        Decode.bytes(field, count * width);
        List<Ciphertext> ciphertexts = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            ciphertexts.add(ciphertext(field.substring(i * width, (i + 1) * width)));
        }
        return ciphertexts;
    }

    /** Decodes the unit mod N that starts at an offset of a field whose length has been checked. */
    BigInteger unit(ByteString field, int offset) throws Abort {
        BigInteger value =
                new BigInteger(1, field.substring(offset, offset + length()).toByteArray());
        PaillierCheck.RANDOMNESS_RANGE.require(value.signum() > 0 && value.compareTo(n) < 0);
        PaillierCheck.RANDOMNESS_UNIT.require(RandomIntegers.isUnit(value, n));
        return value;
    }

    /** Encodes a number below N. */
    ByteString encodeUnit(BigInteger unit) {
        return ByteString.copyFrom(FixedWidth.encodeVartime(unit, length()));
    }

    /** The exponent is public and the base is random and used once, so there is nothing to blind. */
    Randomizer randomizer(BigInteger unit) {
        return new Randomizer(unit, unit.modPow(n, nSquared));
    }

    Ciphertext wrap(BigInteger value) {
        return new Ciphertext(value.mod(nSquared), 2 * length());
    }

    BigInteger n() {
        return n;
    }

    BigInteger nSquared() {
        return nSquared;
    }
}
