package dev.halfkey.internal.scheme.damgard;

import dev.halfkey.internal.hash.Expander;
import dev.halfkey.internal.hash.Level;
import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.internal.sharing.Polynomial;
import dev.halfkey.proto.damgard.Deal;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** One signer's shares of the five sharings behind a signature: from one dealer, or summed over all. */
record NonceSecrets(Scalar k, Scalar a, Scalar b, Scalar d, Scalar e) {
    private static final int COUNT = 5;

    /**
     * Draws a dealer's polynomials, in the order of the shares. They depend on the run and on the dealer's share as
     * well as on fresh bytes, so a generator that repeats itself does not repeat them for another request. That does
     * not make a bad generator safe: the keys of the private channels come from it too.
     */
    static List<Polynomial> draw(Transcript sid, Scalar x, int t, SecureRandom random) {
        Group group = x.group();
        int length = group.scalarLength();
        byte[] seed = new byte[2 * length];
        random.nextBytes(seed);
        x.encodeTo(seed, length);
        Expander stream = sid.hash("deal").add(seed).toExpander();
        byte[] wide = new byte[length + Level.REDUCTION_MARGIN];
        PrimitiveIterator.OfInt index = IntStream.iterate(0, i -> i + 1).iterator();
        Supplier<Scalar> source = () -> {
            stream.expand(index.nextInt(), wide, 0, 0, wide, 0, wide.length);
            return group.reduce(wide);
        };
        List<Polynomial> polynomials = List.of(
                Polynomial.draw(source.get(), t, source),
                Polynomial.draw(source.get(), t, source),
                // A product of two sharings is not random. Without b, the w_i would reveal more than w.
                Polynomial.draw(group.zero(), 2 * t, source),
                // d and e do the same for the s_i, and leave them useless if honest signers differ on m.
                Polynomial.draw(group.zero(), 2 * t, source),
                Polynomial.draw(group.zero(), 2 * t, source));
        Arrays.fill(seed, (byte) 0);
        Arrays.fill(wide, (byte) 0);
        stream.wipe();
        return polynomials;
    }

    static NonceSecrets at(List<Polynomial> polynomials, int party) {
        return of(polynomials.stream().map(f -> f.at(party)).toList());
    }

    static NonceSecrets decode(Group group, ByteString message) throws Abort {
        return of(Decode.scalars(group, Decode.message(Deal.parser(), message).getShares(), COUNT));
    }

    private static NonceSecrets of(List<Scalar> shares) {
        return new NonceSecrets(shares.get(0), shares.get(1), shares.get(2), shares.get(3), shares.get(4));
    }

    /** Returns the message for the holder, and wipes these shares. */
    ByteString handOver() {
        int length = k.group().scalarLength();
        byte[] bytes = new byte[COUNT * length];
        List<Scalar> shares = all();
        for (int i = 0; i < COUNT; i++) {
            shares.get(i).encodeTo(bytes, i * length);
        }
        wipe();
        return Deal.newBuilder().setShares(ByteString.copyFrom(bytes)).build().toByteString();
    }

    /** Returns the sums, and wipes both summands. */
    NonceSecrets absorb(NonceSecrets other) {
        NonceSecrets sum =
                new NonceSecrets(k.add(other.k), a.add(other.a), b.add(other.b), d.add(other.d), e.add(other.e));
        wipe();
        other.wipe();
        return sum;
    }

    void wipe() {
        all().forEach(Scalar::wipe);
    }

    private List<Scalar> all() {
        return List.of(k, a, b, d, e);
    }
}
