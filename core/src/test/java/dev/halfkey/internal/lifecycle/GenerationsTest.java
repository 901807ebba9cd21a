package dev.halfkey.internal.lifecycle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.internal.lifecycle.Conflict.Reason;
import dev.halfkey.proto.wire.Generation;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class GenerationsTest {
    private static final Generation ONE = generation(1, "a");
    private static final Generation TWO = generation(2, "b");
    private static final Generation RIVAL = generation(2, "c");
    private static final Generations CREATED =
            Generations.NONE.prepare(null, ONE).commit(ONE, false);
    private static final Generations PREPARED = CREATED.prepare(ONE, TWO);
    private static final Generations REFRESHED = PREPARED.commit(TWO, false);

    static Generation generation(long number, String id) {
        return Generation.newBuilder()
                .setNumber(number)
                .setId(ByteString.copyFromUtf8(id))
                .build();
    }

    @Test
    void prepare_needsACommittedParentAndNothingInTheWay() {
        refused(Reason.EXISTS, () -> CREATED.prepare(null, RIVAL));
        refused(Reason.NO_KEY, () -> Generations.NONE.prepare(ONE, TWO));
        refused(Reason.STALE, () -> PREPARED.prepare(TWO, generation(3, "d")));
        refused(Reason.PENDING, () -> PREPARED.prepare(ONE, RIVAL));
        refused(Reason.FENCED, () -> CREATED.fence(TWO).prepare(ONE, TWO));
        refused(Reason.FENCED, () -> Generations.NONE.fence(ONE).prepare(null, ONE));
        refused(Reason.FENCED, () -> REFRESHED.prepare(ONE, TWO));
    }

    @Test
    void prepare_fromAnOlderCommittedParent_becomesActiveOnCommit() {
        Generations forked = REFRESHED.prepare(ONE, RIVAL).commit(RIVAL, false);

        assertEquals(List.of(ONE, TWO, RIVAL), forked.committed());
        assertEquals(RIVAL, forked.active().orElseThrow());
    }

    @Test
    void prepare_holdsAtTheLimitOfGenerations() {
        Generations state = CREATED;
        for (int i = 1; i < Generations.MAX_COMMITTED; i++) {
            Generation child = generation(2, "child" + i);
            state = state.prepare(ONE, child).commit(child, false);
        }
        Generations full = state;

        assertEquals(Generations.MAX_COMMITTED, full.committed().size());
        refused(Reason.FULL, () -> full.prepare(ONE, TWO));
    }

    @Test
    void commit_ofAFencedGeneration_onlyCompletes() {
        refused(Reason.FENCED, () -> PREPARED.fence(TWO).commit(TWO, false));
        refused(Reason.NOT_PENDING, () -> PREPARED.commit(RIVAL, true));
        assertTrue(PREPARED.fence(TWO).commit(TWO, true).isCommitted(TWO));
    }

    @Test
    void discard_erasesOnlyAFencedPendingShare() {
        refused(Reason.NOT_FENCED, () -> PREPARED.discard(TWO));
        refused(Reason.NOT_FENCED, () -> PREPARED.fence(TWO).commit(TWO, true).discard(TWO));
        assertTrue(PREPARED.fence(RIVAL).discard(RIVAL).holds(TWO));
        assertEquals(
                new Generations(List.of(ONE), null, Set.of(TWO)),
                PREPARED.fence(TWO).discard(TWO));
    }

    @Test
    void retire_sparesPendingAndNewerGenerations() {
        Generation three = generation(3, "d");

        assertEquals(
                new Generations(List.of(TWO), three, Set.of()),
                REFRESHED.prepare(TWO, three).retire(TWO));
        assertEquals(REFRESHED, REFRESHED.retire(ONE));
        refused(Reason.STALE, () -> PREPARED.retire(TWO));
    }

    @Test
    void delete_needsACommittedGeneration() {
        refused(Reason.STALE, () -> REFRESHED.retire(TWO).delete(ONE));
        refused(Reason.STALE, () -> PREPARED.delete(TWO));
        assertTrue(PREPARED.delete(ONE).isEmpty());
        assertFalse(PREPARED.isEmpty());
    }

    @Test
    void everyStepAfterPrepare_repeated_changesNothing() {
        Generations discarded = PREPARED.fence(TWO).discard(TWO);

        assertEquals(REFRESHED, REFRESHED.commit(TWO, false).commit(ONE, false).fence(TWO));
        assertEquals(discarded, discarded.fence(TWO).discard(TWO));
        assertEquals(REFRESHED.retire(TWO), REFRESHED.retire(TWO).retire(TWO));
        assertEquals(Generations.NONE, CREATED.delete(ONE).delete(ONE));
    }

    private static void refused(Reason reason, Executable transition) {
        assertEquals(reason, assertThrows(Conflict.class, transition).reason());
    }
}
