package dev.halfkey.internal.simulation;

import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;

/** Runs a protocol of many parties without the relay: each message goes straight to its recipient, in the clear. */
public final class Mesh {
    private Mesh() {}

    /** Returns what a party receives, from every party's latest step. */
    public static Map<Integer, ByteString> inbox(Map<Integer, ? extends Step<?>> steps, int party) {
        Map<Integer, ByteString> inbox = new HashMap<>();
        steps.forEach((sender, step) -> {
            ByteString message = step.messages().get(party);
            if (message != null) {
                inbox.put(sender, message);
            }
        });
        return inbox;
    }

    /** Runs one round, and returns every party's next step. */
    public static <T> SortedMap<Integer, Step<T>> advance(SortedMap<Integer, Step<T>> steps) throws Abort {
        SortedMap<Integer, Step<T>> next = new TreeMap<>();
        for (Map.Entry<Integer, Step<T>> party : steps.entrySet()) {
            next.put(party.getKey(), party.getValue().next().receive(inbox(steps, party.getKey())));
        }
        return next;
    }

    /** The first party's result, and what every party reported to the client. */
    public record Outcome<T>(T result, SortedMap<Integer, ByteString> reports) {}

    /** Runs the remaining rounds. */
    public static <T> Outcome<T> finish(SortedMap<Integer, Step<T>> steps) throws Abort {
        Step<T> first = Objects.requireNonNull(steps.get(steps.firstKey()));
        return first.isFinished()
                ? new Outcome<>(first.result(), new TreeMap<>(inbox(steps, Round.CLIENT)))
                : finish(advance(steps));
    }
}
