package dev.halfkey.server.internal.session;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.proto.wire.CheckDelete;
import dev.halfkey.proto.wire.Delete;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.proto.wire.Retire;
import dev.halfkey.server.internal.session.Scripted.Answer;
import dev.halfkey.server.internal.session.Scripted.Line;
import dev.halfkey.server.internal.session.Scripted.Script;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.server.testing.Rows;
import dev.halfkey.server.testing.Waiting;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Requests for a key of which its owner and another user each have a sharing. */
class SeveralSharingsTest extends TwoNodes {
    private SharingId bobs;

    @BeforeEach
    void share() {
        bobs = Rows.addAcceptedSharing(one.store, "k", "bob", "mine");
    }

    @Test
    void signaturesOfAllUsers_countAgainstTheKeysLimit_andAreAuditedUnderTheKey() {
        operator.limit(Rows.CLIENT, "k", 2);

        assertEquals("SIGNED", bob(false, Script.SUCCEED).sign());
        assertEquals("SIGNED", one.plain("k", Script.SUCCEED).sign());
        assertEquals("REFUSED", one.plain("k", Script.SUCCEED).sign());
        assertEquals("REFUSED", bob(false, Script.SUCCEED).sign());

        assertEquals(
                List.of("bob k signed", "alice k signed", "alice k refused", "bob k refused"),
                one
                        .store
                        .database()
                        .read(sql -> AuditTable.list(sql, Map.of(AuditTable.Filter.ACTION, "sign"), 9, false))
                        .stream()
                        .map(row -> row.getClient() + " " + row.getKey() + " " + row.getOutcome())
                        .toList());
    }

    @Test
    void failedCheck_outsideTheLease_locksOnlyItsSharing_evenBeforeItIsStored() {
        Backend.setBroken(dir, url, true);
        assertEquals("UNAVAILABLE", bob(false, Script.CHEAT).sign());
        assertFalse(two.node.locks.isUnstored(Rows.key(one.store, "k")));
        assertEquals("LOCKED", bob(false, Script.SUCCEED).sign());
        Backend.setBroken(dir, url, false);
        Waiting.until(() -> two.node.locks.unstoredCount() == 0);

        assertEquals("LOCKED", bob(false, Script.SUCCEED).sign());
        assertEquals("SIGNED", one.plain("k", Script.SUCCEED).sign());
    }

    @Test
    void decryptionsOfAllUsers_runOneAtATime_andOneFailureLocksTheKey() {
        AtomicInteger inside = new AtomicInteger();
        Script alone = () -> {
            assertEquals(1, inside.incrementAndGet());
            assertFalse(controls().getLeaseHolder().isEmpty());
            inside.decrementAndGet();
        };
        List<Line> lines = IntStream.range(0, 12)
                .mapToObj(i -> (i < 6 ? one : two).line(i % 2 == 0 ? bobs : Rows.id("k"), 2 - i % 2, true, alone))
                .toList();
        lines.stream()
                .map(Line::start)
                .toList()
                .forEach(answer -> assertEquals("SIGNED", answer.join().code()));
        assertEquals(12, controls().getDecryptions());

        assertEquals("LOCKED", bob(true, Script.CHEAT).sign());

        assertEquals("LOCKED", one.leased("k", Script.SUCCEED).sign());
        assertTrue(controls().getLockMayHaveLeaked());
    }

    @Test
    void delete_isForTheOwnerAlone_andEndsEverySharing() {
        Line bob = bob(false, Script.SUCCEED);
        Line alice = one.plain("k", Script.SUCCEED);
        Request.Builder check =
                Request.newBuilder().setCheckDelete(CheckDelete.newBuilder().setKey(bob.sign.getKey()));

        assertEquals("REFUSED", bob.send(check).join().code());
        assertTrue(delete(bob).response().getError().getDetail().contains("Only the owner"));
        assertEquals(1, generations(bobs));
        Line waiting = bob(false, Script.SUCCEED);

        assertFalse(delete(alice).response().hasError());

        assertEquals("NO_SUCH_KEY", waiting.sign());
        assertEquals(0, generations(bobs));
        assertFalse(delete(bob).response().hasError());
    }

    @Test
    void retire_erasesOnlyTheCallersGenerations() {
        Rows.addGeneration(one.store, bobs, 3, true);
        Line bob = two.line(bobs, 3, false, Script.SUCCEED);

        bob.send(Request.newBuilder().setRetire(Retire.newBuilder().setKey(bob.sign.getKey())))
                .join();

        assertEquals("STALE", bob(false, Script.SUCCEED).sign());
        assertEquals("SIGNED", one.plain("k", Script.SUCCEED).sign());
    }

    @Test
    void user_whoNamesTheOwnersSharing_findsNoKey() {
        Line bob = bob(false, Script.SUCCEED);
        Request.Builder request = Request.newBuilder().setSign(bob.sign);
        request.getSignBuilder().getKeyBuilder().setKeyId(Rows.id("k").id());

        assertEquals("NO_SUCH_KEY", bob.send(request).join().code());
    }

    private Line bob(boolean leased, Script script) {
        return two.line(bobs, 2, leased, script);
    }

    private static Answer delete(Line line) {
        return line.send(Request.newBuilder().setDelete(Delete.newBuilder().setKey(line.sign.getKey())))
                .join();
    }

    private int generations(SharingId sharing) {
        return one.store
                .database()
                .read(sql -> GenerationTable.of(sql, sharing))
                .size();
    }
}
