package dev.halfkey.internal.sharing;

import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Feldman's commitment to a polynomial.
 *
 * @param points each coefficient times G, from the constant up
 */
public record PolynomialCommitment(List<Point> points) {
    /** Reads the t+1 points of a polynomial of degree t. */
    public static PolynomialCommitment decode(Group group, ByteString encoded, int degree) throws Abort {
        return new PolynomialCommitment(exactly(degree + 1, group, encoded));
    }

    /** Reads the t points of a sharing of zero. The constant is not sent, so the dealer cannot choose another. */
    public static PolynomialCommitment decodeOfZero(Group group, ByteString encoded, int degree) throws Abort {
        List<Point> points = new ArrayList<>(List.of(group.identity()));
        points.addAll(exactly(degree, group, encoded));
        return new PolynomialCommitment(points);
    }

    private static List<Point> exactly(int count, Group group, ByteString encoded) throws Abort {
        SharingCheck.POLYNOMIAL_DEGREE.require(encoded.size() == count * group.pointLength());
        return Decode.points(group, encoded, count);
    }

    /** Returns the points, without the first if this shares zero. */
    public ByteString encode() {
        int first = constant().isIdentity() ? 1 : 0;
        return ByteString.copyFrom(constant().group().encodeAll(points.subList(first, points.size())));
    }

    /** Returns t. */
    public int degree() {
        return points.size() - 1;
    }

    /** Returns f(0) G. */
    public Point constant() {
        return points.get(0);
    }

    /** Returns a party's share times G. Horner's rule keeps every factor as small as an identifier. */
    public Point at(int party) {
        Scalar x = constant().group().scalar(Committee.identifier(party));
        Point value = points.get(degree());
        for (int i = degree() - 1; i >= 0; i--) {
            value = value.multiplyVartime(x).add(points.get(i));
        }
        return value;
    }

    /** Tells whether a secret is a party's share. */
    public boolean holds(int party, Scalar share) {
        return share.group().multiplyBase(share).equals(at(party));
    }

    /** Reads the share that this polynomial's dealer sent to a party, and checks it. */
    public Scalar acceptShare(int party, ByteString encoded) throws Abort {
        Scalar share = Decode.scalar(constant().group(), encoded);
        SharingCheck.SHARE_ON_POLYNOMIAL.require(holds(party, share));
        return share;
    }

    /** Returns the commitment to the sum of two polynomials of one degree. */
    public PolynomialCommitment add(PolynomialCommitment other) {
        return new PolynomialCommitment(IntStream.range(0, points.size())
                .mapToObj(i -> points.get(i).add(other.points.get(i)))
                .toList());
    }
}
