package dev.halfkey.internal.scheme.threshold;

import static dev.halfkey.internal.scheme.threshold.Fixtures.RANDOM;
import static dev.halfkey.internal.scheme.threshold.Fixtures.after;
import static dev.halfkey.internal.scheme.threshold.Fixtures.bytes;
import static dev.halfkey.internal.scheme.threshold.Fixtures.occurrences;
import static dev.halfkey.internal.scheme.threshold.Fixtures.parties;
import static dev.halfkey.internal.scheme.threshold.Fixtures.peers;
import static dev.halfkey.internal.scheme.threshold.Fixtures.range;
import static dev.halfkey.internal.scheme.threshold.Fixtures.shareOf;
import static dev.halfkey.internal.scheme.threshold.Fixtures.start;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.halfkey.Curve;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.sharing.Polynomial;
import dev.halfkey.internal.simulation.Simulation;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * No share crosses the relay in the clear. With t = 1 on P-256, each share that anyone deals follows from at most two
 * consecutive draws of the random generator, so the test can list them all and search the traffic.
 */
class SecrecyTest {
    private static final Group GROUP = Group.of(Curve.P256);
    private static final Scalar IMPORTED = GROUP.randomScalar(RANDOM);

    private final List<Scalar> draws = new ArrayList<>();
    private final List<ByteString> traffic = new ArrayList<>();
    private final SecureRandom recorder = new SecureRandom() {
        @Override
        public void nextBytes(byte[] bytes) {
            RANDOM.nextBytes(bytes);
            // Nonces and salts are drawn too, and are public.
            if (StackWalker.getInstance()
                    .walk(frames ->
                            frames.anyMatch(frame -> frame.getClassName().equals(Polynomial.class.getName())))) {
                GROUP.decodeScalar(bytes).ifPresent(draws::add);
            }
        }
    };

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void relay_createRefreshAndImport_carriesNoShare(boolean clientHoldsShare) throws Abort {
        Simulation key = parties(Curve.P256, 3, 3, clientHoldsShare, recorder).tap((hop, message) -> {
            traffic.add(message);
            return message;
        });

        key.create().refresh().importKey(IMPORTED, new byte[32]);

        assertFalse(traffic.isEmpty());
        assertEquals(0, sharesInTraffic());
    }

    /** Shows that the search works: without the relay it finds each share that three parties deal to two others. */
    @Test
    void mesh_withoutTheRelay_carriesThemAll() throws Abort {
        Simulation key = parties(Curve.P256, 3, 3, false, recorder).importKey(IMPORTED, new byte[32]);

        record(after(
                3, start(key, range(3), peers -> new KeyGeneration(key.context(peers.self()), null).start(peers))));
        assertEquals(6, sharesInTraffic());
        record(after(
                3,
                start(
                        key,
                        range(3),
                        peers -> new KeyGeneration(key.context(peers.self()), shareOf(key, peers.self()))
                                .start(peers))));
        assertEquals(6, sharesInTraffic());
        traffic.add(bytes(shareOf(key, 1).secret()));
        assertEquals(7, sharesInTraffic());
    }

    private void record(Map<Integer, ? extends Step<?>> steps) {
        traffic.clear();
        steps.values().forEach(step -> traffic.addAll(step.messages().values()));
    }

    private long sharesInTraffic() {
        Set<ByteString> shares = new HashSet<>();
        for (int i = 0; i < draws.size(); i++) {
            Scalar first = draws.get(i);
            Scalar second = draws.get((i + 1) % draws.size());
            for (List<Scalar> coefficients :
                    List.of(List.of(first, second), List.of(IMPORTED, first), List.of(GROUP.zero(), first))) {
                range(3).forEach(party -> shares.add(bytes(new Polynomial(coefficients).at(party))));
            }
        }
        return occurrences(shares, traffic);
    }
}
