package dev.halfkey.testing;

import dev.halfkey.Curve;
import dev.halfkey.Hash;
import dev.halfkey.SigningException;
import dev.halfkey.internal.algorithm.SigningInput;
import dev.halfkey.internal.derive.KeyPath;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Share;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.internal.protocol.Suite;
import dev.halfkey.internal.simulation.Network;
import dev.halfkey.internal.simulation.Simulation;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.Map;

/** Simulated keys of any suite. */
public final class Keys {
    private static final Map<String, Simulation> SHARED = new HashMap<>();

    private Keys() {}

    /** Gathers the fewest parties that the suite accepts, the client among them. */
    public static Simulation smallest(Suite suite, Curve curve) {
        try {
            return gather(suite, curve, 2);
        } catch (SigningException tooFew) {
            return gather(suite, curve, 3);
        }
    }

    /** Returns a key that is made once for all tests, since some take seconds. It comes without a tap. */
    public static Simulation shared(Suite suite, Curve curve) throws Abort {
        String name = suite.id() + curve;
        if (!SHARED.containsKey(name)) {
            SHARED.put(name, smallest(suite, curve).create());
        }
        return SHARED.get(name).tap(Network.Tap.NONE);
    }

    /** Returns a request for a digest or message that no algorithm has checked. */
    public static SignRequest request(Share share, Hash hash, ByteString value, KeyPath path) {
        return SignRequest.of(share, new SigningInput(hash, value, null), path);
    }

    private static Simulation gather(Suite suite, Curve curve, int parties) {
        return new Simulation(
                suite, curve, parties, parties, true, new SecureRandom(), task -> new Thread(task).start());
    }
}
