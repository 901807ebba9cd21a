package dev.halfkey.server.internal.session;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.internal.codec.ApprovalHashes;
import dev.halfkey.internal.identity.Identity;
import dev.halfkey.proto.server.ApprovalState;
import dev.halfkey.proto.server.BackupApproval;
import dev.halfkey.proto.server.ClientRow;
import dev.halfkey.proto.wire.ApprovalOffer;
import dev.halfkey.proto.wire.ApprovalPage;
import dev.halfkey.proto.wire.ApprovalSubject;
import dev.halfkey.proto.wire.DecideApproval;
import dev.halfkey.proto.wire.Error;
import dev.halfkey.server.SigningPolicy;
import dev.halfkey.server.SigningPolicy.Decision;
import dev.halfkey.server.internal.approval.ApprovalBackup;
import dev.halfkey.server.internal.approval.ApproverService;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.runtime.Caller;
import dev.halfkey.server.internal.session.Scripted.Answer;
import dev.halfkey.server.internal.session.Scripted.Line;
import dev.halfkey.server.internal.session.Scripted.Script;
import dev.halfkey.server.internal.store.ClientTable;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.TableCheck;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.server.testing.Rows;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What approvals do in each kind of database. Only the key "k" needs them. */
class StoredApprovalsTest extends TwoNodes {
    private static final SigningPolicy POLICY =
            request -> request.key().equals("k") ? Decision.requireApproval(List.of("bob"), 1) : Decision.allow();

    private final Identity bobsKey = Identity.generate(new SecureRandom());
    private final Caller bob = new Caller("bob", bobsKey.pin(), "");
    private final StatementLog log = new StatementLog();
    private Scripted node;
    private ApproverService approvers;

    @BeforeEach
    void startNodeWithPolicy() {
        node = new Scripted(log.beside(one.store, dir, url), POLICY);
        approvers = new ApproverService(two.store);
        ClientRow row =
                ClientRow.newBuilder().setName("bob").setPin(bob.pin().bytes()).build();
        one.store.database().change(Scope.ALL, sql -> ClientTable.put(sql, row));
    }

    @AfterEach
    void stopNodeWithPolicy() {
        node.close();
    }

    @Test
    void pendingRequest_holdsNoTicketOrRun_andIsARefusalThatExplainsItself() {
        Line line = node.plain("k", Script.SUCCEED);

        Error error = line.start().join().response().getError();

        assertEquals(Error.Code.REFUSED, error.getCode());
        String id = ApprovalHashes.text(error.getApproval().getId());
        assertTrue(error.getDetail().matches("Request " + id + " is pending.* 1 of: bob\\."), error::getDetail);
        assertFalse(line.session.isInRun());
        assertEquals("NO_TICKET", line.sign());
        assertEquals(
                List.of(),
                log.during(this::ask).stream()
                        .filter(text -> !text.startsWith("SELECT"))
                        .toList());
        assertEquals(List.of("done"), outcomes("request"));
    }

    @Test
    void approval_servesNoOtherUserOfTheKey() {
        SharingId daves = Rows.addAcceptedSharing(one.store, "k", "dave", "k");
        ByteString id = ask();
        decide(id, true);

        Error error = node.line(daves, 2, false, Script.SUCCEED)
                .start()
                .join()
                .response()
                .getError();

        assertTrue(error.hasApproval());
        assertNotEquals(id, error.getApproval().getId());
    }

    @Test
    void approval_underParallelRequestsOnTwoNodes_signsFourTimes() {
        decide(ask(), true);
        try (Scripted other = new Scripted(dir, url, POLICY)) {
            List<Line> lines = IntStream.range(0, 12)
                    .mapToObj(i -> (i % 2 == 0 ? node : other).line("k", 1, i % 3 == 0, Script.SUCCEED))
                    .toList();

            List<CompletableFuture<Answer>> answers =
                    lines.stream().map(Line::start).toList();

            assertEquals(
                    4,
                    answers.stream()
                            .filter(answer -> answer.join().code().equals("SIGNED"))
                            .count());
            assertEquals(4, controls().getSignatures());
        }
    }

    @Test
    void approver_whoIsRevokedOrDeniesDuringTheRun_stopsTheSignature() {
        ByteString id = ask();
        decide(id, true);
        assertEquals("REFUSED", node.plain("k", () -> decide(id, false)).sign());

        SharingId daves = Rows.addAcceptedSharing(one.store, "k", "dave", "k");
        decide(awaited(node.line(daves, 2, false, Script.SUCCEED)), true);
        assertEquals(
                "REFUSED",
                node.line(daves, 2, false, () -> operator.revoke("bob")).sign());
        assertEquals(0, controls().getSignatures());
    }

    @Test
    void anotherKey_withAThousandRequestsPending_runsTheSameStatementsAsWithNone() {
        Rows.addKey(one.store, "other");
        List<String> withNone = statementsOfOtherKey();
        addPending(1000);
        assertEquals(1000, listed());

        assertEquals(withNone, statementsOfOtherKey());
        assertTrue(withNone.stream().anyMatch(text -> text.startsWith("INSERT INTO audit")), withNone::toString);
        assertTrue(withNone.stream().noneMatch(text -> text.contains("approvals")), withNone::toString);
    }

    @Test
    void client_atItsLimitOfRequests_isRefused_andOthersAreNot() {
        addPending(2000);

        Error error = node.plain("k", Script.SUCCEED).start().join().response().getError();

        assertTrue(error.getDetail().contains("limit of 2000 requests"), error::getDetail);
        awaited(node.line(Rows.addAcceptedSharing(one.store, "k", "dave", "k"), 2, false, Script.SUCCEED));
        assertEquals(2001, listed());
    }

    @Test
    void usedApprovalPutBack_orDeletedDenial_stopsTheNextNodeThatStarts() {
        ByteString id = ask();
        decide(id, true);
        Backend.execute(dir, url, "CREATE TABLE earlier AS SELECT * FROM approvals");
        assertEquals("SIGNED", node.plain("k", Script.SUCCEED).sign());
        assertEquals(Optional.empty(), one.store.database().snapshot(TableCheck::rollback));

        Backend.execute(dir, url, "DELETE FROM approvals");
        assertTrue(one.store
                .database()
                .snapshot(TableCheck::rollback)
                .orElseThrow()
                .contains("approvals"));
        Backend.execute(dir, url, "INSERT INTO approvals SELECT * FROM earlier");

        try (Scripted started = new Scripted(dir, url, POLICY)) {
            assertEquals("REFUSED", started.plain("k", Script.SUCCEED).sign());
        }
    }

    @Test
    void denialInABackup_isMergedIntoTheRequest() {
        ByteString id = ask();
        List<BackupApproval> saved = new ArrayList<>();
        one.store.database().change(Scope.ALL, sql -> ApprovalBackup.read(sql, saved::addAll));
        BackupApproval.Builder denied = saved.get(0).toBuilder();
        denied.getStateBuilder().addDenials(ApprovalState.Vote.newBuilder().setApprover("bob"));
        decide(id, true);

        one.store.database().change(Scope.ALL, sql -> ApprovalBackup.merge(sql, denied.build()));

        assertEquals("REFUSED", node.plain("k", Script.SUCCEED).sign());
    }

    @Test
    void changedDenial_isNotErasedByAskingAgain_andStopsANode() {
        decide(ask(), false);

        Backend.execute(dir, url, "UPDATE approvals SET state = id");

        assertEquals("REFUSED", node.plain("k", Script.SUCCEED).sign());
        assertTrue(one.store
                .database()
                .snapshot(TableCheck::rollback)
                .orElseThrow()
                .contains("was changed"));
    }

    private List<String> statementsOfOtherKey() {
        // The first signature also prepares the connection that writes.
        node.plain("other", Script.SUCCEED).sign();
        Line line = node.plain("other", Script.SUCCEED);
        return log.during(() -> assertEquals("SIGNED", line.sign()));
    }

    private ByteString ask() {
        return awaited(node.plain("k", Script.SUCCEED));
    }

    private static ByteString awaited(Line line) {
        Error error = line.start().join().response().getError();
        assertTrue(error.hasApproval(), error::toString);
        return error.getApproval().getId();
    }

    private void decide(ByteString id, boolean approve) {
        ApprovalOffer offer = approvers.get(bob, id);
        byte[] statement = ApprovalHashes.statement(
                id, one.store.identity().pin(), offer.getNonce(), offer.getExpiresMillis(), approve);
        approvers.decide(
                bob,
                DecideApproval.newBuilder()
                        .setId(id)
                        .setApprove(approve)
                        .setSignature(bobsKey.sign(statement))
                        .build());
    }

    private int listed() {
        int count = 0;
        ByteString after = ByteString.EMPTY;
        do {
            ApprovalPage page = approvers.list(bob, after);
            count += page.getOffersCount();
            after = page.getNext();
        } while (!after.isEmpty());
        return count;
    }

    /** Stores requests in one transaction. */
    private void addPending(int count) {
        one.store.database().change(Scope.ALL, sql -> {
            for (int i = 0; i < count; i++) {
                ApprovalSubject subject = ApprovalSubject.newBuilder()
                        .setClient(Rows.CLIENT)
                        .setKeyName("k")
                        .setDigest(Rows.padded("digest " + i, 32))
                        .build();
                ApprovalState.Builder state = ApprovalState.newBuilder()
                        .setId(ApprovalHashes.id(subject))
                        .setSignatureId(subject.getDigest())
                        .setClient(Rows.CLIENT)
                        .setExpiresMillis(Long.MAX_VALUE)
                        .addRules(ApprovalState.Rule.newBuilder()
                                .addApprovers("bob")
                                .setQuorum(1));
                ApprovalBackup.merge(
                        sql,
                        BackupApproval.newBuilder()
                                .setState(state)
                                .setSubject(subject)
                                .build());
            }
        });
    }
}
