package dev.halfkey.internal.scheme.threshold;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.halfkey.Curve;
import dev.halfkey.Scheme;
import dev.halfkey.internal.Suites;
import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.math.Point;
import dev.halfkey.internal.math.Scalar;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Check;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.relay.Peers;
import dev.halfkey.internal.sharing.Committee;
import dev.halfkey.internal.simulation.Mesh;
import dev.halfkey.internal.simulation.Network.Hop;
import dev.halfkey.internal.simulation.Network.Tap;
import dev.halfkey.internal.simulation.Simulation;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.MessageLite;
import dev.halfkey.shaded.protobuf.Parser;
import dev.halfkey.testing.Expect;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.function.Executable;

/** What the tests of the threshold schemes share. */
public final class Fixtures {
    public static final SecureRandom RANDOM = new SecureRandom();
    public static final byte[] MESSAGE = {'p', 'a', 'y'};

    private Fixtures() {}

    /** Gathers the parties of a FROST key on Ed25519, and of a Damgard key on any other curve. */
    public static Simulation parties(
            Curve curve, int size, int signers, boolean clientHoldsShare, SecureRandom random) {
        Scheme scheme = curve.isEcdsa() ? Scheme.DAMGARD : Scheme.FROST;
        return new Simulation(Suites.of(scheme), curve, size, signers, clientHoldsShare, random, Runnable::run);
    }

    public static Simulation parties(Curve curve, int size, int signers, boolean clientHoldsShare) {
        return parties(curve, size, signers, clientHoldsShare, RANDOM);
    }

    /** Returns what a party holds, whether it is the client or a server. */
    public static KeyShare shareOf(Simulation key, int party) {
        return (KeyShare) (key.key().roster().servers().contains(party) ? key.serverShare(party) : key.clientShare());
    }

    /** Returns a party's view of a run that has no relay. */
    public static Peers peers(Simulation key, List<Integer> committee, int self) {
        Transcript sid = key.context(Round.CLIENT).transcript("test", null, ByteString.EMPTY);
        return new Peers(sid, Committee.of(committee), self, false);
    }

    public static List<Integer> range(int size) {
        return IntStream.range(0, size).boxed().toList();
    }

    /** Returns every choice of {@code size} items, each in the order given. */
    public static List<List<Integer>> subsets(List<Integer> items, int size) {
        List<List<Integer>> subsets = new ArrayList<>();
        for (int mask = 0; mask < 1 << items.size(); mask++) {
            int bits = mask;
            if (Integer.bitCount(bits) == size) {
                subsets.add(range(items.size()).stream()
                        .filter(i -> (bits >> i & 1) == 1)
                        .map(items::get)
                        .toList());
            }
        }
        return subsets;
    }

    public static Tap alter(Hop target, UnaryOperator<ByteString> change) {
        return (hop, message) -> hop.equals(target) ? change.apply(message) : message;
    }

    /** Changes fields of an encoded message. */
    public static <M extends MessageLite> UnaryOperator<ByteString> edit(
            Parser<M> parser, Function<M, MessageLite.Builder> change) {
        return bytes -> change.apply(assertDoesNotThrow(() -> parser.parseFrom(bytes)))
                .build()
                .toByteString();
    }

    public static ByteString bytes(Point point) {
        return ByteString.copyFrom(point.encode());
    }

    public static ByteString bytes(Scalar scalar) {
        return ByteString.copyFrom(scalar.encode());
    }

    /** Counts the places in some messages that hold one of the given 32-byte secrets. */
    public static long occurrences(Set<ByteString> secrets, List<ByteString> messages) {
        ByteString all = ByteString.copyFrom(ByteString.copyFrom(messages).toByteArray());
        return IntStream.rangeClosed(32, all.size())
                .filter(end -> secrets.contains(all.substring(end - 32, end)))
                .count();
    }

    /** Starts every member of a committee, without a relay. */
    public static <T> SortedMap<Integer, Step<T>> start(
            Simulation key, List<Integer> committee, Function<Peers, Step<T>> protocol) {
        SortedMap<Integer, Step<T>> steps = new TreeMap<>();
        committee.forEach(party -> steps.put(party, protocol.apply(peers(key, committee, party))));
        return steps;
    }

    /** Runs some rounds honestly. */
    public static <T> SortedMap<Integer, Step<T>> after(int rounds, SortedMap<Integer, Step<T>> steps) throws Abort {
        return rounds == 0 ? steps : after(rounds - 1, Mesh.advance(steps));
    }

    /** Has one party send something else than it computed, to everyone. */
    public static <T> SortedMap<Integer, Step<T>> cheat(
            SortedMap<Integer, Step<T>> steps, int cheater, UnaryOperator<ByteString> change) {
        Step<T> honest = steps.get(cheater);
        Map<Integer, ByteString> messages = new TreeMap<>(honest.messages());
        messages.replaceAll((recipient, message) -> change.apply(message));
        steps.put(cheater, Step.send(messages, honest.next()));
        return steps;
    }

    /** Runs the next round of one party. */
    public static <T> Step<T> deliver(SortedMap<Integer, Step<T>> steps, int party) throws Abort {
        return steps.get(party).next().receive(Mesh.inbox(steps, party));
    }

    /** Expects a check to fail without naming anyone. */
    public static void assertAborts(Check check, Executable run) {
        assertEquals(OptionalInt.empty(), Expect.abort(check, run).culprit());
    }

    public static void assertBlames(Check check, int culprit, Executable run) {
        assertEquals(OptionalInt.of(culprit), Expect.abort(check, run).culprit());
    }
}
