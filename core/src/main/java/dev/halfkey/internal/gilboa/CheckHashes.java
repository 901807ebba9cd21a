package dev.halfkey.internal.gilboa;

import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.MessageDigest;

/** The two hashes of the check, each bound to the run and the instance. */
final class CheckHashes {
    private CheckHashes() {}

    /** Returns the challenge, which Alice learns only after fixing every M_j. */
    static Scalar theta(Transcript sid, int instance, ByteString rows) {
        return sid.hash("theta").add(instance).add(rows).toScalar();
    }

    /** Starts mu, which still needs one scalar for each transfer. */
    static MessageDigest mu(Transcript sid, int instance) {
        Group group = sid.group();
        return sid.hash("mu").add(instance).withLastField(Gadget.size(group) * group.scalarLength());
    }
}
