package dev.halfkey.server.internal.session;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.server.internal.session.Scripted.Answer;
import dev.halfkey.server.internal.session.Scripted.Line;
import dev.halfkey.server.internal.session.Scripted.Script;
import dev.halfkey.server.internal.store.AsTheServer;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.server.testing.Rows;
import dev.halfkey.server.testing.Waiting;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What must hold, at the moment of its audit row, for a signature to leave. */
class ReleaseTest extends TwoNodes {
    @Test
    void signature_whateverChangesDuringItsRound_isWithheld() {
        assertEquals(
                "REFUSED",
                one.plain("k", () -> operator.setDisabled(Rows.CLIENT, "k", true))
                        .sign());
        operator.setDisabled(Rows.CLIENT, "k", false);
        assertEquals(
                "REFUSED",
                one.plain("k", () -> operator.limit(Rows.CLIENT, "k", 0)).sign());
        operator.removeLimit(Rows.CLIENT, "k");
        assertEquals(
                "LOCKED",
                one.plain("k", () -> two.plain("k", Script.CHEAT).sign()).sign());
        operator.unlock(Rows.CLIENT, "k");
        Rows.addGeneration(one.store, "k", 2, true);
        assertEquals(
                "STALE", one.plain("k", () -> Rows.erase(two.store, "k", 1)).sign());
        assertEquals("SIGNED", one.line("k", 2, false, Script.SUCCEED).sign());
        assertEquals(
                "REFUSED",
                one.line("k", 2, false, () -> operator.revoke(Rows.CLIENT)).sign());

        assertEquals(
                List.of("refused", "refused", "locked", "refused", "refused", "signed", "refused"), outcomes("sign"));
    }

    @Test
    void hourlyLimit_acrossNodesAtOnce_isExactAndSlides() {
        operator.limit(Rows.CLIENT, "k", 5);
        List<Line> lines = IntStream.range(0, 12)
                .mapToObj(i -> (i % 2 == 0 ? one : two).plain("k", Script.SUCCEED))
                .toList();
        List<CompletableFuture<Answer>> answers =
                lines.stream().map(Line::start).toList();

        assertEquals(
                5,
                answers.stream()
                        .filter(answer -> answer.join().code().equals("SIGNED"))
                        .count());
        AsTheServer.execute(dir, url, "UPDATE audit SET at = at - 3300000 WHERE ordinal = 1");
        assertEquals("REFUSED", one.plain("k", Script.SUCCEED).sign());
        AsTheServer.execute(dir, url, "UPDATE audit SET at = at - 300000 WHERE ordinal = 1");
        assertEquals("SIGNED", one.plain("k", Script.SUCCEED).sign());
        assertEquals("REFUSED", two.plain("k", Script.SUCCEED).sign());
    }

    @Test
    void failedCheck_locksBeforeTheAnswerAndVoidsTicketsForGood() {
        Line earlier = two.plain("k", Script.SUCCEED);
        Line garbled = one.plain("k", Script.GARBLE);
        assertEquals("ABORTED", garbled.sign());
        assertEquals("NO_TICKET", garbled.sign());

        Answer answer = one.plain("k", Script.CHEAT).start().join();

        assertEquals("LEAKS", Rows.key(two.store, "k").getLockReason());
        assertEquals("LOCKED", answer.code());
        assertTrue(answer.last());
        assertFalse(answer.response().getError().getDetail().contains("LEAKS"));
        operator.unlock(Rows.CLIENT, "k");
        assertEquals("NO_TICKET", earlier.sign());
        assertEquals("SIGNED", two.plain("k", Script.SUCCEED).sign());
    }

    @Test
    void failedCheck_withARetiredGeneration_locksNothing() {
        Line stale = one.plain("k", Script.CHEAT);
        Rows.addGeneration(two.store, "k", 2, true);
        Rows.erase(two.store, "k", 1);

        assertEquals("STALE", stale.sign());
        assertFalse(isLocked());
    }

    @Test
    void outage_releasesNothingAndLosesNoLock() {
        Backend.setBroken(dir, url, true);
        assertEquals("UNAVAILABLE", one.plain("k", Script.SUCCEED).sign());
        assertEquals("UNAVAILABLE", one.plain("k", Script.CHEAT).sign());
        assertFalse(isLocked());
        assertTrue(one.node.locks.isUnstored(Rows.key(one.store, "k")));
        assertEquals("LOCKED", one.plain("k", Script.SUCCEED).sign());

        Backend.setBroken(dir, url, false);
        Waiting.until(() -> one.node.locks.unstoredCount() == 0);

        assertEquals("LOCKED", two.plain("k", Script.SUCCEED).sign());
        assertEquals(0, controls().getSignatures());
    }
}
