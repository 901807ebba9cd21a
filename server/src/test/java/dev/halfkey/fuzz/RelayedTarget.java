package dev.halfkey.fuzz;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.Scheme;
import dev.halfkey.internal.Suites;
import dev.halfkey.internal.hash.Fields;
import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.relay.Peers;
import dev.halfkey.internal.scheme.damgard.DamgardSigning;
import dev.halfkey.internal.scheme.threshold.KeyShare;
import dev.halfkey.internal.scheme.threshold.Unrelayed;
import dev.halfkey.internal.sharing.Committee;
import dev.halfkey.internal.simulation.Mesh;
import dev.halfkey.internal.simulation.Simulation;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.testing.Keys;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntFunction;

/** What threshold parties say inside their envelopes. A party can sign anything, so the envelope is no defence. */
final class RelayedTarget implements Target {
    private static final List<Integer> PARTIES = List.of(0, 1, 2);

    private final Simulation key =
            Keys.smallest(Suites.of(Scheme.DAMGARD), Curve.P256).create();

    RelayedTarget() throws Abort {}

    @Override
    public void run(Input input) throws Exception {
        int operation = input.below(3);
        boolean intact = input.isEmpty();
        SignRequest request = key.request(new byte[1]);
        IntFunction<Step<?>> start = party -> operation == 0
                ? new DamgardSigning(share(party), request, Fixtures.RANDOM).start(peers(party))
                : Unrelayed.deal(key.context(party), operation == 1 ? null : share(party), peers(party));
        assertTrue(Fixtures.accepted(() -> finish(start, input)) || !intact);
    }

    /** Edits what party 0 sends in one round. Those who would have had the same message still do. */
    private static void finish(IntFunction<Step<?>> start, Input input) throws Abort {
        SortedMap<Integer, Step<?>> steps = new TreeMap<>();
        PARTIES.forEach(party -> steps.put(party, start.apply(party)));
        for (int countdown = input.below(6); !steps.get(0).isFinished(); countdown--) {
            Map<Integer, Step<?>> sent = Map.copyOf(steps);
            Map<ByteString, ByteString> edits = new HashMap<>();
            for (int party : PARTIES) {
                Map<Integer, ByteString> inbox = Mesh.inbox(sent, party);
                if (countdown == 0) {
                    inbox.computeIfPresent(0, (sender, message) -> edits.computeIfAbsent(message, input::edit));
                }
                steps.put(party, sent.get(party).next().receive(inbox));
            }
        }
    }

    private KeyShare share(int party) {
        return (KeyShare) (party == 0 ? key.clientShare() : key.serverShare(party));
    }

    private Peers peers(int party) {
        Group group = key.key().group();
        return new Peers(Transcript.of(group, Fields.tagged(group, "sid")), Committee.of(PARTIES), party, false);
    }
}
