package dev.halfkey.internal.lifecycle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.internal.lifecycle.Conflict.Reason;
import dev.halfkey.proto.wire.KeyRef;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class SharingsTest {
    private static final KeyRef FIRST = ref("old", 1);
    private static final KeyRef REFRESH = ref("old", 2);
    private static final KeyRef CHILD = ref("new", 3);
    static final Sharings NONE = new Sharings(Map.of());
    private static final Sharings CREATED = commit(NONE.reshare(FIRST, none -> false), FIRST);
    private static final Sharings REFRESHING = refresh(CREATED);
    private static final Sharings PREPARED = CREATED.reshare(CHILD, none -> false);
    private static final Sharings RESHARED = commit(PREPARED, CHILD);

    @Test
    void reshare_replacesAPendingShare_onlyIfItIsAbandonedAndFenced_andThenNeverCommitsIt() {
        Sharings fenced = REFRESHING.change(REFRESH.getKeyId(), sharing -> sharing.fence(REFRESH.getGeneration()));
        refused(Reason.PENDING, () -> fenced.reshare(CHILD, none -> false));
        refused(Reason.NOT_FENCED, () -> REFRESHING.reshare(CHILD, REFRESH::equals));

        Sharings replaced = fenced.reshare(CHILD, REFRESH::equals);

        assertEquals(Optional.of(CHILD), replaced.pending());
        refused(Reason.NOT_PENDING, () -> commit(replaced, REFRESH));
        refused(Reason.FENCED, () -> refresh(replaced));
    }

    @Test
    void reshare_needsANumberAboveEveryCommittedOne_andANewSharing() {
        refused(Reason.STALE, () -> RESHARED.reshare(ref("rival", 3), none -> false));
        refused(Reason.EXISTS, () -> RESHARED.reshare(ref("new", 4), none -> false));
    }

    @Test
    void retireBelow_erasesOlderSharesOnly() {
        assertTrue(REFRESHING.retireBelow(3).of(FIRST.getKeyId()).isEmpty());
        assertTrue(REFRESHING.retireBelow(2).of(FIRST.getKeyId()).isEmpty());
        assertEquals(Optional.of(CHILD), PREPARED.retireBelow(2).pending());
        assertEquals(commit(NONE.reshare(CHILD, none -> false), CHILD), RESHARED.retireBelow(3));
    }

    private static Sharings refresh(Sharings state) {
        return state.change(
                FIRST.getKeyId(), sharing -> sharing.prepare(FIRST.getGeneration(), REFRESH.getGeneration()));
    }

    private static Sharings commit(Sharings state, KeyRef ref) {
        return state.change(ref.getKeyId(), sharing -> sharing.commit(ref.getGeneration(), true));
    }

    private static KeyRef ref(String sharing, int number) {
        return KeyRef.newBuilder()
                .setKeyId(ByteString.copyFromUtf8(sharing))
                .setGeneration(GenerationsTest.generation(number, sharing + number))
                .build();
    }

    private static void refused(Reason reason, Executable transition) {
        assertEquals(reason, assertThrows(Conflict.class, transition).reason());
    }
}
