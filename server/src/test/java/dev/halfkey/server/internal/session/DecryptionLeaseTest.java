package dev.halfkey.server.internal.session;

import static dev.halfkey.testing.Expect.error;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.ErrorCode;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.lockout.DecryptionLease;
import dev.halfkey.server.internal.lockout.DecryptionLease.Claim;
import dev.halfkey.server.internal.lockout.LockoutRules;
import dev.halfkey.server.internal.runtime.Metrics;
import dev.halfkey.server.internal.runtime.Refusal;
import dev.halfkey.server.internal.session.Scripted.Answer;
import dev.halfkey.server.internal.session.Scripted.Line;
import dev.halfkey.server.internal.session.Scripted.Script;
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
    void fiftyAtOnceOnTwoNodes_runAloneUnderTheLease_andNoneAfterTheBadOne() {
        AtomicInteger inside = new AtomicInteger();
        AtomicInteger rounds = new AtomicInteger();
        Script script = () -> {
            assertEquals(1, inside.incrementAndGet());
            assertFalse(controls().getLeaseHolder().isEmpty());
            inside.decrementAndGet();
            Scripted.Fault.LEAKS.require(rounds.incrementAndGet() != 20);
        };
        List<Line> lines = IntStream.range(0, 50)
                .mapToObj(i -> (i % 2 == 0 ? one : two).leased("k", script))
                .toList();
        List<String> codes = lines.stream().map(Line::start).toList().stream()
                .map(answer -> answer.join().code())
                .toList();

        assertEquals(20, rounds.get());
        assertEquals(19, codes.stream().filter("SIGNED"::equals).count());
        assertEquals(31, codes.stream().filter("LOCKED"::equals).count());
        assertEquals(0, controls().getStrikes());
    }

    @Test
    void slowHolder_keepsTheLease_whileWaitersHoldNoThreadUpToTheirLimit() {
        Rows.addKey(one.store, "other");
        CompletableFuture<Void> finish = new CompletableFuture<>();
        List<Line> waiters = IntStream.rangeClosed(0, DecryptionLease.MAX_WAITERS)
                .mapToObj(i -> one.leased("k", Script.GARBLE))
                .toList();
        CompletableFuture<Answer> slow = one.leased("k", finish::join).start();
        Waiting.until(() -> !controls().getLeaseHolder().isEmpty());
        long firstLease = controls().getLeaseExpiresMillis();
        List<CompletableFuture<Answer>> answers =
                new ArrayList<>(waiters.stream().map(Line::start).toList());
        CompletableFuture<Answer> elsewhere = two.leased("k", Script.SUCCEED).start();

        assertEquals(
                "BUSY",
                ((Answer) CompletableFuture.anyOf(answers.toArray(CompletableFuture[]::new))
                                .join())
                        .code());
        assertEquals("SIGNED", one.leased("other", Script.SUCCEED).sign());
        Waiting.until(() -> controls().getLeaseExpiresMillis() > firstLease);
        assertEquals(1, answers.stream().filter(CompletableFuture::isDone).count());
        assertFalse(elsewhere.isDone());

        waiters.forEach(waiter -> waiter.session.close());
        finish.complete(null);
        assertEquals("SIGNED", slow.join().code());
        assertEquals("SIGNED", elsewhere.join().code());
        assertEquals("SIGNED", one.leased("k", Script.SUCCEED).sign());
        assertEquals(0, controls().getStrikes());
    }

    @Test
    void waiter_entersUpToItsLongestWait_andIsBusyAfterIt() {
        AtomicLong nanos = new AtomicLong();
        DecryptionLease lease =
                new DecryptionLease(one.store.database(), one.node.pools, new Metrics(null), nanos::get);
        Function<Sql, Status> admitted = sql ->
                SharingTable.status(sql, Rows.id("k"), Rows.generation(1)).orElseThrow();
        CompletableFuture<Claim> second = new CompletableFuture<>();
        Claim first = lease.join(keyId(), Rows.CLIENT, unused -> {}).orElseThrow();
        assertTrue(lease.join(keyId(), Rows.CLIENT, second::complete).isEmpty());

        nanos.set(DecryptionLease.MAX_WAIT.toNanos());
        assertTrue(first.tryAcquire(admitted));
        first.release(null);
        first.leave();
        nanos.incrementAndGet();

        Refusal busy = assertThrows(Refusal.class, () -> second.join().tryAcquire(admitted));
        assertTrue(busy.getMessage().contains("lease wait limit"));
        assertEquals("", controls().getLeaseHolder());
    }

    @Test
    void holderThatLostTheLease_releasesNothing() {
        Script frozen = () -> {
            CompletableFuture<Answer> rival = two.leased("k", Script.SUCCEED).start();
            String mark = controls().getLeaseHolder();
            Waiting.until(() -> {
                Rows.guard(
                        two.store,
                        "k",
                        held -> held.getLeaseHolder().equals(mark)
                                ? held.toBuilder().setLeaseExpiresMillis(1).build()
                                : held);
                return rival.isDone();
            });
        };

        assertEquals("UNAVAILABLE", one.leased("k", frozen).sign());
        assertEquals(List.of("signed"), outcomes("sign"));
        assertEquals(1, controls().getStrikes());
    }

    @Test
    void holderThatLostTheLease_doesNotSayThatItsMessageWasMalformed() {
        Script overtaken = () -> {
            Rows.guard(two.store, "k", LockoutRules::strike);
            Script.GARBLE.run();
        };

        assertEquals("UNAVAILABLE", one.leased("k", overtaken).sign());
    }

    @Test
    void thirdAbandonedAttempt_refusesTheRequestThatFoundIt() {
        Rows.guard(
                one.store,
                "k",
                guard -> guard.toBuilder()
                        .setStrikes(2)
                        .setLeaseHolder("crashed")
                        .build());
        Claim claim = one.node.lease.join(keyId(), Rows.CLIENT, unused -> {}).orElseThrow();

        Refusal refusal = assertThrows(
                Refusal.class,
                () -> claim.tryAcquire(sql -> SharingTable.status(sql, Rows.id("k"), Rows.generation(1))
                        .orElseThrow()));

        assertTrue(refusal.getMessage().contains("locked the key"));
    }

    @Test
    void round_forAKeyThatWasLockedSinceItsTicket_doesNotRun() {
        AtomicInteger rounds = new AtomicInteger();
        Line line = one.leased("k", rounds::incrementAndGet);
        assertEquals("LOCKED", two.leased("k", Script.CHEAT).sign());

        assertEquals("LOCKED", line.sign());

        assertEquals(0, rounds.get());
    }

    @Test
    void expiredLeases_countAsAbandonedAttempts_andTheThirdLocks() {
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
                    two.leased("k", Script.SUCCEED).sign());
            assertEquals(strikes, controls().getStrikes());
        }
        assertEquals(List.of("aborted", "aborted", "locked"), outcomes("strike"));
    }

    @Test
    void roundThatRevealsNothing_leavesNoLease_evenThroughAnOutage() {
        assertEquals("ABORTED", one.leased("k", Script.GARBLE).sign());
        assertEquals("", controls().getLeaseHolder());
        assertEquals(
                "REFUSED",
                one.leased("k", () -> operator.setDisabled(Rows.CLIENT, "k", true))
                        .sign());
        assertEquals("", controls().getLeaseHolder());
        assertEquals("REFUSED", one.leased("k", Script.CHEAT).sign());
        operator.setDisabled(Rows.CLIENT, "k", false);

        assertEquals(
                "UNAVAILABLE",
                one.leased("k", () -> Backend.setBroken(dir, url, true)).sign());
        Backend.setBroken(dir, url, false);
        Waiting.until(() -> controls().getLeaseHolder().isEmpty());

        assertEquals("SIGNED", two.leased("k", Script.SUCCEED).sign());
        assertEquals(0, controls().getStrikes());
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
        assertTrue(LockoutRules.isLocked(controls()));
    }
}
