package dev.halfkey.server.internal.keys;

import static dev.halfkey.testing.Expect.error;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.ErrorCode;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.keys.Scripted.Answer;
import dev.halfkey.server.internal.keys.Scripted.Line;
import dev.halfkey.server.internal.keys.Scripted.Script;
import dev.halfkey.server.internal.lockout.LockoutRules;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.internal.store.SharingTable.Status;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.server.testing.Rows;
import dev.halfkey.server.testing.Waiting;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DecryptionLeaseTest extends TwoNodes {
    @Test
    void fiftyAtOnceOnTwoNodes_runAloneUnderAMark_andNoneAfterTheBadOne() {
        AtomicInteger inside = new AtomicInteger();
        AtomicInteger rounds = new AtomicInteger();
        Script script = () -> {
            assertEquals(1, inside.incrementAndGet());
            assertFalse(guard().getLeaseHolder().isEmpty());
            inside.decrementAndGet();
            Scripted.Fault.LEAKS.require(rounds.incrementAndGet() != 20);
        };
        List<Line> lines = IntStream.range(0, 50)
                .mapToObj(i -> (i % 2 == 0 ? one : two).gated("k", script))
                .toList();
        List<String> codes = lines.stream().map(Line::start).toList().stream()
                .map(answer -> answer.join().code())
                .toList();

        assertEquals(20, rounds.get());
        assertEquals(19, codes.stream().filter("SIGNED"::equals).count());
        assertEquals(31, codes.stream().filter("LOCKED"::equals).count());
        assertEquals(0, guard().getStrikes());
    }

    @Test
    void slowHolder_keepsTheGate_whileWaitersHoldNoThreadUpToTheirLimit() {
        Rows.addKey(one.store, "other");
        CompletableFuture<Void> finish = new CompletableFuture<>();
        List<Line> waiters = IntStream.rangeClosed(0, DecryptionLease.MAX_WAITERS)
                .mapToObj(i -> one.gated("k", Script.GARBLE))
                .toList();
        CompletableFuture<Answer> slow = one.gated("k", finish::join).start();
        Waiting.until(() -> !guard().getLeaseHolder().isEmpty());
        long firstLease = guard().getLeaseExpiresMillis();
        List<CompletableFuture<Answer>> answers =
                new ArrayList<>(waiters.stream().map(Line::start).toList());
        CompletableFuture<Answer> elsewhere = two.gated("k", Script.SUCCEED).start();

        assertEquals(
                "BUSY",
                ((Answer) CompletableFuture.anyOf(answers.toArray(CompletableFuture[]::new))
                                .join())
                        .code());
        assertEquals("SIGNED", one.gated("other", Script.SUCCEED).sign());
        Waiting.until(() -> guard().getLeaseExpiresMillis() > firstLease);
        assertEquals(1, answers.stream().filter(CompletableFuture::isDone).count());
        assertFalse(elsewhere.isDone());

        waiters.forEach(waiter -> waiter.session.close());
        finish.complete(null);
        assertEquals("SIGNED", slow.join().code());
        assertEquals("SIGNED", elsewhere.join().code());
        assertEquals("SIGNED", one.gated("k", Script.SUCCEED).sign());
        assertEquals(0, guard().getStrikes());
    }

    @Test
    void waiter_entersUpToItsLongestWait_andIsBusyAfterIt() {
        AtomicLong nanos = new AtomicLong();
        DecryptionLease gate = new DecryptionLease(one.node.database, one.node.pools, one.node.metrics, nanos::get);
        Function<Sql, Status> admitted = sql ->
                SharingTable.status(sql, Rows.id("k"), Rows.generation(1)).orElseThrow();
        CompletableFuture<DecryptionLease.Pass> second = new CompletableFuture<>();
        DecryptionLease.Pass first = gate.join(Rows.id("k"), unused -> {}).orElseThrow();
        assertTrue(gate.join(Rows.id("k"), second::complete).isEmpty());

        nanos.set(DecryptionLease.MAX_WAIT.toNanos());
        assertTrue(first.tryEnter(admitted));
        first.settle();
        first.leave();
        nanos.incrementAndGet();

        Refusal busy = assertThrows(Refusal.class, () -> second.join().tryEnter(admitted));
        assertTrue(busy.getMessage().contains("gate wait limit"));
        assertEquals("", guard().getLeaseHolder());
    }

    @Test
    void holderThatLostTheGate_releasesNothing() {
        Script frozen = () -> {
            CompletableFuture<Answer> rival = two.gated("k", Script.SUCCEED).start();
            String mark = guard().getLeaseHolder();
            Waiting.until(() -> {
                Backend.execute(dir, url, "UPDATE keys SET mark_expires_at = 1 WHERE mark = '" + mark + "'");
                return rival.isDone();
            });
        };

        assertEquals("UNAVAILABLE", one.gated("k", frozen).sign());
        assertEquals(List.of("signed"), outcomes("sign"));
        assertEquals(1, guard().getStrikes());
    }

    @Test
    void holderThatLostTheGate_doesNotSayThatItsMessageWasMalformed() {
        Script overtaken = () -> {
            Rows.guard(two.store, "k", LockoutRules::strike);
            Script.GARBLE.run();
        };

        assertEquals("UNAVAILABLE", one.gated("k", overtaken).sign());
    }

    @Test
    void thirdStrike_refusesTheRequestThatFoundIt() {
        Rows.guard(
                one.store,
                "k",
                guard -> guard.toBuilder()
                        .setStrikes(2)
                        .setLeaseHolder("crashed")
                        .build());
        DecryptionLease.Pass pass =
                one.node.gate.join(Rows.id("k"), unused -> {}).orElseThrow();

        Refusal refusal = assertThrows(
                Refusal.class,
                () -> pass.tryEnter(sql -> SharingTable.status(sql, Rows.id("k"), Rows.generation(1))
                        .orElseThrow()));

        assertTrue(refusal.getMessage().contains("locked the key"));
    }

    @Test
    void runThatIsNoSignature_isNotAdmittedForALockedKey() {
        Caller.Target target =
                new Caller(Rows.CLIENT, new Pin(Rows.PIN)).target(Rows.id("k").id(), Rows.generation(1));
        ServerRun<Object> run = new ServerRun<>(one.node, target, AuditRow.newBuilder(), null) {
            @Override
            void finish(Object result, DecryptionLease.Pass pass, Response.Builder response) {}
        };
        Rows.guard(one.store, "k", guard -> LockoutRules.lock(guard, "CHECK", true));

        Refusal refusal = assertThrows(Refusal.class, () -> one.node.database.read(run::admit));

        assertTrue(refusal.getMessage().contains("locked the key"));
    }

    @Test
    void abandonedMarks_strike_andTheThirdLocks() {
        for (int strikes = 1; strikes <= LockoutRules.MAX_STRIKES; strikes++) {
            Rows.guard(
                    one.store,
                    "k",
                    guard -> guard.toBuilder()
                            .setLeaseHolder("crashed")
                            .setLeaseExpiresMillis(1)
                            .build());
            assertEquals(
                    strikes < LockoutRules.MAX_STRIKES ? "SIGNED" : "LOCKED",
                    two.gated("k", Script.SUCCEED).sign());
            assertEquals(strikes, guard().getStrikes());
        }
        assertEquals(List.of("aborted", "aborted", "locked"), outcomes("strike"));
    }

    @Test
    void roundThatRevealsNothing_leavesNoMark_evenThroughAnOutage() {
        assertEquals("ABORTED", one.gated("k", Script.GARBLE).sign());
        assertEquals("", guard().getLeaseHolder());
        assertEquals(
                "REFUSED",
                one.gated("k", () -> operator.setDisabled(Rows.CLIENT, "k", true))
                        .sign());
        assertEquals("", guard().getLeaseHolder());
        assertEquals("REFUSED", one.gated("k", Script.CHEAT).sign());
        operator.setDisabled(Rows.CLIENT, "k", false);

        assertEquals(
                "UNAVAILABLE",
                one.gated("k", () -> Backend.setBroken(dir, url, true)).sign());
        Backend.setBroken(dir, url, false);
        Waiting.until(() -> guard().getLeaseHolder().isEmpty());

        assertEquals("SIGNED", two.gated("k", Script.SUCCEED).sign());
        assertEquals(0, guard().getStrikes());
    }

    @Test
    void unlock_needsARefreshEachTime_andHoldsAtItsLimit() {
        for (int generation = 1; generation <= LockoutRules.MAX_UNLOCKS; generation++) {
            assertEquals("LOCKED", one.line("k", generation, true, Script.CHEAT).sign());
            operator.unlock(Rows.CLIENT, "k");
            operator.unlock(Rows.CLIENT, "k");
            Rows.addGeneration(one.store, "k", generation + 1, true);
            Answer old = two.line("k", generation, true, Script.SUCCEED).start().join();
            assertTrue(old.response().getError().getDetail().contains("refresh"));
            assertEquals(
                    "SIGNED",
                    two.line("k", generation + 1, true, Script.SUCCEED).sign());
        }
        assertEquals(
                "LOCKED",
                one.line("k", LockoutRules.MAX_UNLOCKS + 1, true, Script.CHEAT).sign());

        error(ErrorCode.LOCKED, () -> operator.unlock(Rows.CLIENT, "k"), "limit of 3 unlocks");
        assertTrue(LockoutRules.isLocked(guard()));
    }
}
