package dev.halfkey.internal.lifecycle;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.proto.wire.Generation;
import dev.halfkey.proto.wire.KeyRef;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Explores every order of refreshes and resharings of a 2-of-3 key, in the way of {@link RefreshModelTest}. In each
 * state that can be reached it also takes away each party in turn, for good, and has the others reshare.
 */
class ReshareModelTest {
    private static final int A = 0;
    private static final int B = 1;
    private static final int C = 2;
    private static final int SERVERS = 3;

    /** The client and two servers hold each generation. */
    enum Run {
        FIRST("old", 1, A, B),
        REFRESH("old", 2, A, B),
        /** Replaces B, and abandons the refresh if that is pending. */
        WITHOUT_B("new", 3, A, C),
        /** Was planned at the same time, and so has the same number. */
        RIVAL("rival", 3, B, C),
        /** Gives up on C, and takes B back. */
        WITHOUT_C("newer", 4, A, B);

        final ByteString sharing;
        final Generation generation;
        final KeyRef ref;
        final List<Integer> servers;

        Run(String sharing, int number, Integer... servers) {
            this.sharing = ByteString.copyFromUtf8(sharing);
            this.generation = GenerationsTest.generation(number, name());
            this.ref = KeyRef.newBuilder()
                    .setKeyId(this.sharing)
                    .setGeneration(generation)
                    .build();
            this.servers = List.of(servers);
        }

        boolean isHeld(Sharings server) {
            return server.of(sharing).holds(generation);
        }

        boolean isCommitted(Sharings server) {
            return server.of(sharing).isCommitted(generation);
        }

        Sharings prepare(Sharings server) {
            if (this != REFRESH) {
                return server.reshare(ref, other -> other.getGeneration().getNumber() < generation.getNumber());
            }
            // A server refreshes no sharing that is replaced, and none while another is pending.
            if (server.pending().isPresent()
                    || server.byId().entrySet().stream()
                            .anyMatch(other -> !other.getKey().equals(sharing)
                                    && !other.getValue().isEmpty())) {
                throw new Conflict(Conflict.Reason.STALE);
            }
            return server.change(sharing, held -> held.prepare(FIRST.generation, generation));
        }
    }

    /** Ways to get it wrong, which show that the model can fail. */
    enum Shortcut {
        NONE,
        RETIRE_ONCE_ONE_HAS_COMMITTED,
        CLIENT_ERASES_WHEN_IT_STORES,
        RETIRE_ERASES_NEWER_SHARINGS
    }

    private enum Kind {
        COMMIT,
        COMPLETE,
        DISCARD,
        RETIRE
    }

    private record Sent(Kind kind, Run run) {}

    private record World(Set<Run> client, List<Sharings> servers, Set<Sent> sent) {
        World server(int index, UnaryOperator<Sharings> transition) {
            List<Sharings> next = new ArrayList<>(servers);
            try {
                next.set(index, transition.apply(next.get(index)));
            } catch (Conflict refused) {
                return this;
            }
            return new World(client, next, sent);
        }

        World within(int index, Run run, UnaryOperator<Generations> transition) {
            return server(index, server -> server.change(run.sharing, transition));
        }

        World send(Kind kind, Run run) {
            return new World(client, servers, with(sent, new Sent(kind, run)));
        }

        World keep(Predicate<Run> kept) {
            return new World(Set.copyOf(client.stream().filter(kept).toList()), servers, sent);
        }

        boolean has(Kind kind, Run run) {
            return sent.contains(new Sent(kind, run));
        }

        long count(Run run, Predicate<Sharings> condition) {
            return run.servers.stream().map(servers::get).filter(condition).count();
        }

        /** The client has a share that both its servers hold and one has committed, so that the other can follow. */
        boolean isSafe() {
            return client.stream().anyMatch(run -> count(run, run::isHeld) == 2 && count(run, run::isCommitted) > 0);
        }
    }

    @Test
    void resharing_duringARefresh_losesNoKey() {
        assertSafeAndRecoverable(Run.REFRESH, Run.WITHOUT_B);
    }

    @Test
    void rivalResharings_loseNoKey() {
        assertSafeAndRecoverable(Run.WITHOUT_B, Run.RIVAL);
    }

    @Test
    void resharing_overAnUnfinishedOne_losesNoKey() {
        assertSafeAndRecoverable(Run.WITHOUT_B, Run.WITHOUT_C);
    }

    @ParameterizedTest
    @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
    void shortcut_losesAKey(Shortcut shortcut) {
        assertFalse(explore(List.of(Run.WITHOUT_B, Run.WITHOUT_C), shortcut).stream()
                .allMatch(World::isSafe));
    }

    private static void assertSafeAndRecoverable(Run... runs) {
        Set<World> worlds = explore(List.of(runs), Shortcut.NONE);

        for (World world : worlds) {
            assertTrue(world.isSafe(), world::toString);
            for (int gone = 0; gone < SERVERS; gone++) {
                assertTrue(recovers(world, gone, true), world::toString);
            }
            assertTrue(recovers(world, -1, false), world::toString);
        }
        for (Run run : runs) {
            assertTrue(worlds.stream()
                    .anyMatch(world -> world.count(run, run::isCommitted) == 2
                            && world.servers().stream().noneMatch(Run.FIRST::isHeld)));
        }
    }

    /** Does what the client does: settles what is pending on the servers that are left, and reshares to all of them. */
    private static boolean recovers(World start, int gone, boolean hasClient) {
        List<Integer> left =
                IntStream.range(0, SERVERS).filter(i -> i != gone).boxed().toList();
        World world = start;
        for (Run run : Run.values()) {
            List<Integer> asked = run.servers.stream().filter(left::contains).toList();
            boolean committed = asked.stream().map(world.servers()::get).anyMatch(run::isCommitted);
            for (int i : asked) {
                world = world.within(i, run, sharing -> sharing.fence(run.generation));
                if (committed) {
                    world = world.within(i, run, sharing -> sharing.commit(run.generation, true));
                } else if (asked.equals(run.servers)) {
                    world = world.within(i, run, sharing -> sharing.discard(run.generation));
                }
            }
        }
        List<Sharings> survivors = left.stream().map(world.servers()::get).toList();
        Optional<Run> parent = Stream.of(Run.values())
                .filter(run -> survivors.stream().filter(run::isCommitted).count()
                                + (hasClient && start.client().contains(run) ? 1 : 0)
                        >= 2)
                .max(Comparator.naturalOrder());
        KeyRef rescue = KeyRef.newBuilder()
                .setKeyId(ByteString.copyFromUtf8("rescue"))
                .setGeneration(GenerationsTest.generation(5, "rescue"))
                .build();
        return parent.isPresent()
                && survivors.stream()
                        .map(server -> server.reshare(rescue, abandoned -> true)
                                .change(rescue.getKeyId(), sharing -> sharing.commit(rescue.getGeneration(), false))
                                .retireBelow(5))
                        .allMatch(server -> server.of(rescue.getKeyId()).isCommitted(rescue.getGeneration())
                                && Stream.of(Run.values()).noneMatch(run -> run.isHeld(server)));
    }

    private static Set<World> explore(List<Run> runs, Shortcut shortcut) {
        Generation first = Run.FIRST.generation;
        Sharings created = SharingsTest.NONE.change(
                Run.FIRST.sharing, sharing -> sharing.prepare(null, first).commit(first, false));
        World start = new World(Set.of(Run.FIRST), List.of(created, created, SharingsTest.NONE), Set.of());

        Set<World> seen = new HashSet<>(Set.of(start));
        Deque<World> open = new ArrayDeque<>(seen);
        while (!open.isEmpty() && open.peek().isSafe()) {
            World world = open.poll();
            runs.stream()
                    .flatMap(run -> Stream.concat(clientMoves(world, run, shortcut), deliveries(world, run, shortcut)))
                    .filter(next -> !next.equals(world) && seen.add(next))
                    .forEach(open::add);
        }
        return seen;
    }

    /** The client's runs need no order among themselves, as if each came from another copy of the home. */
    private static Stream<World> clientMoves(World world, Run run, Shortcut shortcut) {
        List<World> next = new ArrayList<>();
        long committed = world.count(run, run::isCommitted);
        if (world.count(run, run::isHeld) == 2 && !world.has(Kind.COMMIT, run) && !world.has(Kind.DISCARD, run)) {
            Set<Run> stored =
                    shortcut == Shortcut.CLIENT_ERASES_WHEN_IT_STORES ? Set.of(run) : with(world.client(), run);
            next.add(new World(stored, world.servers(), world.sent()).send(Kind.COMMIT, run));
        }
        if (committed > 0) {
            next.add(world.send(Kind.COMPLETE, run));
        } else if (world.count(run, server -> server.of(run.sharing).fenced().contains(run.generation)) == 2) {
            next.add(world.send(Kind.DISCARD, run).keep(held -> held != run));
        }
        if (committed >= (shortcut == Shortcut.RETIRE_ONCE_ONE_HAS_COMMITTED ? 1 : 2)) {
            next.add(world.send(Kind.RETIRE, run)
                    .keep(held -> held.generation.getNumber() >= run.generation.getNumber()));
        }
        return next.stream();
    }

    /** Prepare needs no grounds here, which covers every choice of parent and of dealers. */
    private static Stream<World> deliveries(World world, Run run, Shortcut shortcut) {
        List<World> next = new ArrayList<>();
        for (int i : run.servers) {
            next.add(world.server(i, run::prepare));
            next.add(world.within(i, run, sharing -> sharing.fence(run.generation)));
            for (Kind kind : Kind.values()) {
                if (world.has(kind, run)) {
                    next.add(world.within(i, run, sharing -> switch (kind) {
                        case COMMIT -> sharing.commit(run.generation, false);
                        case COMPLETE -> sharing.commit(run.generation, true);
                        case DISCARD -> sharing.discard(run.generation);
                        case RETIRE -> sharing.retire(run.generation);
                    }));
                }
            }
        }
        for (int i = 0; i < SERVERS && run != Run.REFRESH && world.has(Kind.RETIRE, run); i++) {
            next.add(world.server(
                    i,
                    server -> shortcut == Shortcut.RETIRE_ERASES_NEWER_SHARINGS
                            ? SharingsTest.NONE.change(run.sharing, none -> server.of(run.sharing))
                            : server.retireBelow(run.generation.getNumber())));
        }
        return next.stream();
    }

    private static <T> Set<T> with(Set<T> set, T member) {
        Set<T> wider = new HashSet<>(set);
        wider.add(member);
        return wider;
    }
}
