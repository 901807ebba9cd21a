package dev.halfkey.server.internal.session;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.server.internal.admin.AuditProof;
import dev.halfkey.server.internal.admin.Ownership;
import dev.halfkey.server.internal.admin.PolicyControl;
import dev.halfkey.server.internal.admin.Rotation;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.runtime.Refusal;
import dev.halfkey.server.internal.runtime.TableWatch;
import dev.halfkey.server.internal.session.Scripted.Answer;
import dev.halfkey.server.internal.session.Scripted.Line;
import dev.halfkey.server.internal.session.Scripted.Script;
import dev.halfkey.server.internal.store.AsTheServer;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.ClientTable;
import dev.halfkey.server.internal.store.DeletionDelayTable;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.GrantTable;
import dev.halfkey.server.internal.store.KeyId;
import dev.halfkey.server.internal.store.KeyTable;
import dev.halfkey.server.internal.store.RemovedPeerTable;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.server.testing.Rows;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Edits by someone who has the database but not the master key, under nodes that are running. */
class EditedRowsTest extends TwoNodes {
    @Test
    void editOfAKey_liftsNothing_untilTheOperatorAcceptsAndEnablesIt() {
        operator.limit(Rows.CLIENT, "k", 0);
        edit("UPDATE keys SET per_hour = NULL");

        refused("row for the key k was changed");
        damaged("row for the key alice/k", () -> operator.setDisabled(Rows.CLIENT, "k", false));
        // A write by the server must not give the row a valid tag.
        two.store.database().change(Scope.ALL, sql -> KeyTable.markUnlogged(sql, keyId(), 1));
        damaged("row for the key alice/k", this::verify);

        assertEquals(1, proof().accept().size());
        refused("is disabled");
        operator.setDisabled(Rows.CLIENT, "k", false);
        assertEquals("SIGNED", one.plain("k", Script.SUCCEED).sign());
        verify();
    }

    @Test
    void everyColumnOfAKey_isCovered() {
        for (String change : List.of(
                "disabled = NOT disabled",
                "lock_gated = NOT lock_gated",
                "signatures = 1 - signatures",
                "epoch = 1 - epoch",
                "min_epoch = 1 - min_epoch",
                "unlocks = 1 - unlocks",
                "strikes = 1 - strikes",
                "decryptions = 1 - decryptions",
                "earlier_failures = 1 - earlier_failures",
                "unlogged = 1 - unlogged",
                "mark_expires_at = 1 - mark_expires_at",
                "mark = CASE mark WHEN '' THEN 'x' ELSE '' END",
                "lock_reason = CASE lock_reason WHEN '' THEN 'x' ELSE '' END",
                "owner = CASE owner WHEN 'alice' THEN 'x' ELSE 'alice' END",
                "deleted = NOT deleted")) {
            edit("UPDATE keys SET " + change);
            assertTrue(controls().getTampered(), change);
            edit("UPDATE keys SET " + change);
            assertFalse(controls().getTampered(), change);
        }
    }

    @Test
    void editOfASharing_liftsNoLock() {
        assertEquals("LOCKED", one.plain("k", Script.CHEAT).sign());
        edit("UPDATE sharings SET lock_reason = ''");

        refused("row for the key k was changed");
        damaged("row for the sharing alice/k", this::verify);
        proof().accept();
        assertEquals("LOCKED", two.plain("k", Script.SUCCEED).sign());
    }

    @Test
    void editOfAClient_liftsNoRevocation() {
        operator.revoke(Rows.CLIENT);
        edit("UPDATE clients SET revoked = FALSE");

        refused("row for the client alice was changed");
        damaged("row for the client alice", this::verify);
        proof().accept();
        refused("is revoked");
    }

    @Test
    void editOfATokenOrPeer_enrolsAndPinsNobody() {
        two.store.database().change(Scope.ALL, sql -> ClientTable.invite(sql, "bob", Rows.PIN, 60_000));
        operator.peer("berlin", "11".repeat(32));
        edit("UPDATE invitations SET client = 'alice'", "UPDATE peers SET pin = (SELECT pin FROM clients)");

        damaged("a token of alice", () -> one.store.database().read(sql -> ClientTable.invitation(sql, Rows.PIN)));
        damaged("the peer berlin", () -> one.store.database().read(ClientTable::peers));
        assertEquals(2, proof().accept().size());
        assertEquals(List.of(), one.store.database().read(ClientTable::peers));
        verify();
    }

    @Test
    void earlierOrDeletedRow_showsInVerify_evenAfterTheServerWritesOverIt() {
        edit("CREATE TABLE earlier AS SELECT * FROM keys");
        operator.setDisabled(Rows.CLIENT, "k", true);
        operator.peer("berlin", "11".repeat(32));
        edit("DELETE FROM keys", "INSERT INTO keys SELECT * FROM earlier", "DELETE FROM peers");

        assertEquals("SIGNED", one.plain("k", Script.SUCCEED).sign());
        damaged("table keys or sharings was deleted, or an earlier one was put back", this::verify);
        damaged("table clients or invitations or peers", this::verify);
    }

    @Test
    void revocationUndoneByAnEarlierRow_stopsARunningNodeAtItsNextCheck_untilTheChangesAreAccepted() {
        AtomicLong nanos = new AtomicLong();
        TableWatch watch = new TableWatch(one.store.database(), nanos::get);
        edit("CREATE TABLE earlier AS SELECT * FROM clients");
        operator.revoke(Rows.CLIENT);
        edit("DELETE FROM clients", "INSERT INTO clients SELECT * FROM earlier");

        watch.checkIfDue();
        watch.requireSound();
        nanos.set(Duration.ofMinutes(1).toNanos());
        watch.checkIfDue();
        assertThrows(Refusal.class, watch::requireSound);
        try (Scripted started = new Scripted(dir, url)) {
            assertEquals("REFUSED", started.plain("k", Script.SUCCEED).sign());
            assertFalse(started.node.isHealthy());
        }

        proof().accept();
        watch.checkIfDue();
        watch.requireSound();
    }

    @Test
    void editOfAGeneration_letsNoUnlockedKeySignBeforeItsRefresh() {
        Rows.guard(
                one.store,
                "k",
                held -> held.toBuilder().setEpoch(1).setMinEpoch(1).build());
        edit("UPDATE generations SET epoch = 1");

        refused("row for the key k was changed");
        new Rotation(two.store).stage();
        new Rotation(two.store).rotate();
        damaged("generation 1 of a key of alice", this::verify);
        proof().accept();
        assertEquals("LOCKED", one.plain("k", Script.SUCCEED).sign());

        Rows.addGeneration(one.store, "k", 2, true);
        assertEquals("SIGNED", one.line("k", 2, false, Script.SUCCEED).sign());
        verify();
        edit("UPDATE generations SET position = 3 - position");
        damaged("generation 2 of a key of alice", this::verify);
    }

    @Test
    void editOfAGeneration_neitherCommitsItNorDatesItBack() {
        Rows.addGeneration(one.store, "k", 2, false);
        edit("UPDATE generations SET position = 9 WHERE position = 0");

        assertEquals("REFUSED", one.line("k", 2, false, Script.SUCCEED).sign());
        damaged(
                "generation 2 of a key of alice",
                () -> one.store.database().read(sql -> GenerationTable.state(sql, Rows.id("k"), Rows.generation(2))));
        assertEquals("SIGNED", one.plain("k", Script.SUCCEED).sign());

        edit("UPDATE generations SET created_at = created_at - 1");
        refused("row for the key k was changed");
    }

    @Test
    void earlierRow_shownOnlyWhileATransactionReads_isNotWrittenUnderANewTag() {
        edit("CREATE TABLE earlier AS SELECT * FROM keys");
        operator.setDisabled(Rows.CLIENT, "k", true);
        edit("CREATE TABLE latest AS SELECT * FROM keys", "DELETE FROM keys", "INSERT INTO keys SELECT * FROM earlier");

        damaged(
                "row for the key alice/k",
                () -> one.store.database().change(Scope.ALL, sql -> {
                    SharingRow shown = SharingTable.find(sql, Rows.id("k")).orElseThrow();
                    sql.update("DELETE FROM keys");
                    sql.update("INSERT INTO keys SELECT * FROM latest");
                    KeyTable.setControls(
                            sql,
                            shown,
                            shown.getControls().toBuilder().setSignatures(1).build());
                }));

        damaged("an earlier one was put back", this::verify);
    }

    @Test
    void row_hiddenOnlyWhileATransactionReads_isNotReplaced() {
        new Ownership(two.store).delayDeletion(Rows.CLIENT, "k", Duration.ofDays(1));
        KeyId key = keyId();
        edit("CREATE TABLE hidden AS SELECT * FROM deletion_delays", "DELETE FROM deletion_delays");

        damaged(
                "was changed",
                () -> one.store.database().change(Scope.ALL, sql -> {
                    assertTrue(DeletionDelayTable.find(sql, key).isEmpty());
                    sql.update("INSERT INTO deletion_delays SELECT * FROM hidden");
                    DeletionDelayTable.put(sql, key, 1);
                }));
    }

    @Test
    void rowThatIsMovedWithItsTag_stopsANode() {
        new Ownership(two.store).delayDeletion(Rows.CLIENT, "k", Duration.ofDays(1));

        edit("UPDATE deletion_delays SET creator = 'nobody'");

        assertFalse(new TableWatch(one.store.database(), System::nanoTime).isSound());
    }

    @Test
    void signatureErasedWithItsHeadAndCount_stopsTheNodeThatMadeIt_beforeAnyFurtherWrite() {
        edit("CREATE TABLE heads AS SELECT * FROM audit_heads", "CREATE TABLE earlier AS SELECT * FROM keys");
        assertEquals("SIGNED", one.plain("k", Script.SUCCEED).sign());
        edit(
                "DELETE FROM audit",
                "DELETE FROM audit_heads",
                "INSERT INTO audit_heads SELECT * FROM heads",
                "DELETE FROM keys",
                "INSERT INTO keys SELECT * FROM earlier");
        verify();

        assertFalse(new TableWatch(one.store.database(), System::nanoTime).isSound());

        damaged("is missing", this::verify);
    }

    @Test
    void shareOfNoKey_failsARotation_whichCannotEraseTheOldKey() {
        edit(
                "CREATE TABLE stray AS SELECT * FROM generations",
                "UPDATE stray SET client = 'nobody'",
                "INSERT INTO generations SELECT * FROM stray");
        new Rotation(two.store).stage();

        damaged("an old key stays", new Rotation(two.store)::rotate);
    }

    @Test
    void editOfAWaitingPeriodARemovalOrThePolicy_showsInVerify_andIsAcceptedOnlyInItsStrictestForm() {
        new Ownership(two.store).delayDeletion(Rows.CLIENT, "k", Duration.ofDays(1));
        two.store.database().change(Scope.ALL, sql -> RemovedPeerTable.add(sql, "berlin"));
        edit(
                "UPDATE deletion_delays SET delay = 1",
                "UPDATE removed_peers SET removed_at = 1",
                "UPDATE policy SET text = 'default: allow'");
        Supplier<Long> delay = () -> one.store
                .database()
                .read(sql -> DeletionDelayTable.find(sql, Rows.id("k").asFirstSharing()))
                .orElseThrow()
                .millis();
        assertEquals(DeletionDelayTable.LONGEST.toMillis(), delay.get());

        assertEquals(3, proof().accept().size());

        verify();
        assertEquals(DeletionDelayTable.LONGEST.toMillis(), delay.get());
        assertEquals(true, one.store.database().read(sql -> RemovedPeerTable.wasRemovedSince(sql, "berlin", 2)));
        assertTrue(new PolicyControl(two.store.database()).text().orElseThrow().endsWith("default: deny\n"));
    }

    @Test
    void tableOfSeveralPages_isCheckedToItsEnd() {
        two.store.database().change(Scope.ALL, sql -> {
            for (int i = 1000; i < 3100; i++) {
                GrantTable.putEnded(
                        sql,
                        new SharingId("ci", Rows.padded("s" + i, 16)),
                        Rows.id("k").asFirstSharing());
            }
        });
        verify();

        edit("UPDATE grants SET client = 'last' WHERE sharing_id = (SELECT sharing_id FROM grants LIMIT 1)");
        damaged("a grant to last", this::verify);
    }

    @Test
    void editOfTheLog_liftsNoHourlyLimit() {
        operator.limit(Rows.CLIENT, "k", 1);
        assertEquals("SIGNED", one.plain("k", Script.SUCCEED).sign());

        edit("UPDATE audit SET at = at - 7200000 WHERE ordinal = 1");
        assertEquals("FAILED", two.plain("k", Script.SUCCEED).sign());
        edit("DELETE FROM audit WHERE ordinal = 1");
        refused("signature number 1, which is missing");
    }

    @Test
    void pruning_neitherLiftsNorJamsAnHourlyLimit() {
        assertEquals("SIGNED", one.plain("k", Script.SUCCEED).sign());
        one.store.database().change(Scope.ALL, sql -> {
            sql.update("DELETE FROM audit");
            AuditRow.Builder old = AuditTable.about("sign", Rows.key(two.store, "k"));
            AuditTable.add(sql, old.setMillis(1).setOrdinal(1), AuditTable.SIGNED, "");
        });
        AsTheServer.tagAllRows(one.store.database());
        Rows.guard(
                one.store,
                "k",
                held -> held.toBuilder().clearUnlogged().setPerHour(1).build());

        assertEquals(1, proof().prune(Instant.now().minus(Duration.ofHours(2))));
        assertEquals("SIGNED", one.plain("k", Script.SUCCEED).sign());
        refused("at its hourly limit");
        verify();
    }

    @Test
    void endOfTheLog_putBackWhileANodeRuns_showsAfterItsNextWrite() {
        edit("CREATE TABLE earlier AS SELECT * FROM audit_heads");
        two.store.database().change(Scope.ALL, EditedRowsTest::addRow);
        edit("DELETE FROM audit", "DELETE FROM audit_heads", "INSERT INTO audit_heads SELECT * FROM earlier");
        two.store.database().change(Scope.ALL, EditedRowsTest::addRow);

        damaged("Entry 1 is missing", this::verify);
    }

    @Test
    void parallelSignaturesAndFailedWrites_onTwoNodes_leaveAProofThatVerifies() {
        Rows.addKey(one.store, "other");
        List<Line> lines = IntStream.range(0, 40)
                .mapToObj(i -> (i % 2 == 0 ? one : two).line(i % 2 == 0 ? "k" : "other", 1, i % 8 == 0, Script.SUCCEED))
                .toList();
        List<CompletableFuture<Answer>> answers =
                lines.stream().map(Line::start).toList();
        do {
            assertThrows(
                    IllegalStateException.class,
                    () -> one.store.database().change(Scope.of(""), sql -> {
                        addRow(sql);
                        throw new IllegalStateException();
                    }));
            verify();
        } while (!answers.stream().allMatch(CompletableFuture::isDone));

        answers.forEach(answer -> assertEquals("SIGNED", answer.join().code()));
        assertEquals(40, proof().verify(null).entries());
        assertEquals(
                "127.0.0.1",
                one.store
                        .database()
                        .read(sql -> AuditTable.list(sql, Map.of(), 1, false))
                        .get(0)
                        .getSource());
    }

    @Test
    void chainThatIsRarelyUsed_cannotBeCutInTheMiddleOfTheLog() {
        assumeTrue(backend == Backend.POSTGRES);
        edit("CREATE TABLE earlier AS SELECT * FROM audit_heads WHERE chain = 1");
        // The second node commits while the first holds a chain, which also shows that neither waits for the other.
        one.store.database().change(Scope.of("a"), sql -> {
            addRow(sql);
            two.store.database().change(Scope.of("b"), EditedRowsTest::addRow);
        });
        one.store.database().change(Scope.of("a"), EditedRowsTest::addRow);
        assertEquals(3, proof().verify(null).entries());

        edit(
                "DELETE FROM audit WHERE chain = 1",
                "DELETE FROM audit_heads WHERE chain = 1",
                "INSERT INTO audit_heads SELECT * FROM earlier");
        damaged("An entry before entry 3 is missing", this::verify);
    }

    private static void addRow(Sql sql) {
        AuditTable.add(sql, AuditRow.newBuilder().setAction("peer"), AuditTable.DONE, "");
    }

    private void edit(String... statements) {
        Backend.execute(dir, url, statements);
    }

    private AuditProof proof() {
        return new AuditProof(two.store);
    }

    private void verify() {
        proof().verify(null);
    }

    private void refused(String words) {
        Answer answer = one.plain("k", Script.SUCCEED).start().join();
        assertEquals("REFUSED", answer.code());
        assertTrue(answer.response().getError().getDetail().contains(words), answer.toString());
    }

    private static void damaged(String words, Executable work) {
        SigningException failure = assertThrows(SigningException.class, work);
        assertEquals(ErrorCode.DAMAGED_STORE, failure.code());
        assertTrue(failure.getMessage().contains(words), failure.getMessage());
    }
}
