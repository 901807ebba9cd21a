package dev.halfkey.server.internal.session;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.server.internal.database.StoreFailure;
import dev.halfkey.server.internal.runtime.Refusal;
import dev.halfkey.server.internal.session.Scripted.Answer;
import dev.halfkey.server.internal.session.Scripted.Line;
import dev.halfkey.server.internal.session.Scripted.Script;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.server.testing.Rows;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What the audit log says of requests that did not succeed. */
class RefusalAuditTest extends TwoNodes {
    @Test
    void failedCheck_withARetiredGeneration_isAuditedAndAnsweredLikeAnHonestMessage() {
        Line honest = one.plain("k", Script.SUCCEED);
        Line cheating = one.plain("k", Script.CHEAT);
        Rows.addGeneration(two.store, "k", 2, true);
        Rows.erase(two.store, "k", 1);

        Answer expected = honest.start().join();

        assertEquals("STALE", expected.code());
        assertEquals(expected, cheating.start().join());
        assertEquals(List.of("refused", "aborted"), outcomes("sign"));
        assertEquals(honest.start().join(), cheating.start().join());
        assertTrue(rows().get(1).getDetail().startsWith("LEAKS"));
        assertFalse(isLocked());
    }

    @Test
    void failedCheck_ofARevokedClient_isAuditedAndAnsweredLikeAnHonestMessage() {
        Line honest = one.plain("k", Script.SUCCEED);
        Line cheating = one.plain("k", Script.CHEAT);
        operator.revoke(Rows.CLIENT);

        assertEquals(honest.start().join(), cheating.start().join());
        assertTrue(rows().get(1).getDetail().startsWith("LEAKS"));
        assertFalse(isLocked());
    }

    @Test
    void failedCheck_afterTheLock_isAnsweredLikeAnHonestMessage() {
        Line honest = one.plain("k", Script.SUCCEED);
        Line cheating = one.plain("k", Script.CHEAT);
        assertEquals("LOCKED", one.plain("k", Script.CHEAT).sign());

        assertEquals(honest.start().join(), cheating.start().join());
    }

    @Test
    void revokedClient_thatKeepsAsking_getsOneRowAndThenACount() {
        operator.revoke(Rows.CLIENT);
        for (int i = 0; i < 20; i++) {
            assertEquals("REFUSED", one.plain("k", Script.SUCCEED).sign());
        }
        assertEquals(1, rows().size());
        AuditRow first = rows().get(0);

        one.node.close();

        assertEquals(2, rows().size());
        assertEquals(first, rows().get(0));
        assertEquals("Repeats: 19. " + first.getDetail(), rows().get(1).getDetail());
        assertEquals(first.getDigest(), rows().get(1).getDigest());
    }

    @Test
    void refusalsDuringAnOutage_areCountedAfterIt_andTheNextPeriodStartsAfresh() {
        operator.setDisabled(Rows.CLIENT, "k", true);
        Backend.setBroken(dir, url, true);
        assertEquals("REFUSED", one.plain("k", Script.SUCCEED).sign());
        assertEquals("REFUSED", one.plain("k", Script.SUCCEED).sign());
        assertThrows(StoreFailure.class, one.node.refusals::endPeriod);
        Backend.setBroken(dir, url, false);

        one.node.refusals.endPeriod();
        assertEquals("REFUSED", one.plain("k", Script.SUCCEED).sign());
        one.node.refusals.endPeriod();

        assertEquals(2, rows().size());
        assertEquals("Repeats: 2. " + rows().get(1).getDetail(), rows().get(0).getDetail());
    }

    @Test
    void strangers_whoFillTheirThreadsAndQueue_stopNoSignature() {
        Line client = one.plain("k", Script.SUCCEED);
        CompletableFuture<Void> release = new CompletableFuture<>();
        try {
            assertThrows(Refusal.class, () -> {
                for (int i = 0; i < 1000; i++) {
                    one.node.pools.strangers.admit("stranger", release::join);
                }
            });

            assertEquals("SIGNED", client.sign());
        } finally {
            release.complete(null);
        }
    }

    private List<AuditRow> rows() {
        return two.store
                .database()
                .read(sql -> AuditTable.list(sql, Map.of(AuditTable.Filter.ACTION, "sign"), 1000, false));
    }
}
