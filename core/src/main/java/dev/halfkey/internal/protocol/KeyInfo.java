package dev.halfkey.internal.protocol;

import dev.halfkey.Curve;
import dev.halfkey.internal.algorithm.Algorithm;
import dev.halfkey.internal.math.Group;
import dev.halfkey.proto.wire.KeyDescription;
import dev.halfkey.shaded.protobuf.ByteString;

/** What is the same in every generation of a sharing. */
public record KeyInfo(ByteString id, Suite suite, Curve curve, Roster roster) {
    /** The length of key ids and generation ids. */
    public static final int ID_BYTES = 16;

    /** Returns the group of the curve. */
    public Group group() {
        return Group.of(curve);
    }

    /** Returns the algorithm that the key signs by. */
    public Algorithm algorithm() {
        return suite.algorithm();
    }

    /** Returns the form that is sent and stored. */
    public KeyDescription describe() {
        return KeyDescription.newBuilder()
                .setId(id)
                .setSuite(suite.id())
                .setCurve(curve.name())
                .setRoster(roster.encode())
                .setClientHoldsShare(roster.clientHoldsShare())
                .setSigners(roster.signers())
                .build();
    }
}
