package dev.halfkey.internal.scheme.frost;

import static dev.halfkey.internal.scheme.frost.Ciphersuite.GROUP;

import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.List;

/** One signer's D and E, and their encoding. */
record Commitments(Point hiding, Point binding, ByteString encoded) {
    static final int LENGTH = 2 * GROUP.pointLength();

    static Commitments decode(ByteString encoded) throws Abort {
        List<Point> points = Decode.points(GROUP, encoded, 2);
        return new Commitments(points.get(0), points.get(1), encoded);
    }
}
