package dev.halfkey.internal.scheme.frost;

import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.List;

/** One signer's D and E, and their encoding. */
record Commitments(Point hiding, Point binding, ByteString encoded) {
    static int length(Group group) {
        return 2 * group.pointLength();
    }

    static Commitments decode(Group group, ByteString encoded) throws Abort {
        List<Point> points = Decode.points(group, encoded, 2);
        return new Commitments(points.get(0), points.get(1), encoded);
    }
}
