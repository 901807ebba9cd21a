package dev.halfkey.e2e;

import static dev.halfkey.e2e.Signing.P256;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.Hash;
import dev.halfkey.KeySpec;
import dev.halfkey.SigningException;
import dev.halfkey.client.ApprovalRequest;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.internal.codec.ApprovalHashes;
import dev.halfkey.proto.wire.ApprovalOffer;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.server.ServerAdmin;
import dev.halfkey.server.SigningPolicy.Decision;
import dev.halfkey.server.internal.store.AsTheServer;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.testing.Independent;
import java.io.IOException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** Alice asks, and Bob and Carol decide. Each test signs a message of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(180)
class ApprovalTest {
    private static final List<String> APPROVERS = List.of("alice", "bob", "carol");

    private volatile Decision decision;
    private Rig rig;
    private SigningKey key;
    private SigningClient bob;
    private SigningClient carol;
    private Interceptor bobsWire;
    private byte[] message;

    @BeforeAll
    void start(@TempDir Path folder) throws IOException {
        rig = new Rig(folder, server -> server.policy(request -> decision));
        key = rig.client().createKey("release", P256).sendingMessages();
        bob = rig.enrol("bob");
        carol = rig.enrol("carol");
        bobsWire = new Interceptor(folder.resolve("bob"), "default", rig.serverDir());
    }

    @BeforeEach
    void reset(TestInfo test) {
        decision = Decision.requireApproval(APPROVERS, 1);
        message = test.getDisplayName().getBytes(UTF_8);
        bobsWire.set(Interceptor.Rule.HONEST);
    }

    @AfterAll
    void stop() throws IOException {
        bobsWire.close();
        rig.close();
    }

    @Test
    void request_isShownToApprovers_survivesRestarts_andSignsOnceApproved() throws Exception {
        String id = pending();
        rig.restartServer();
        assertEquals(id, pending());

        ApprovalRequest shown = listed(carol, id).orElseThrow();
        assertEquals(
                List.of("alice", "alice", "release", "m", "ECDSA", List.of("bob", "carol")),
                List.of(
                        shown.client(),
                        shown.owner(),
                        shown.key(),
                        shown.path(),
                        shown.algorithm(),
                        shown.approvers()));
        assertArrayEquals(message, shown.message().orElseThrow());
        assertArrayEquals(MessageDigest.getInstance("SHA-256").digest(message), shown.digest());
        assertEquals(List.of("carol"), carol.approve(id).get(0).approvedBy());
        carol.approve(id);
        assertEquals(Optional.empty(), listed(bob, id));
        rig.restartServer();

        assertSigns();
        assertEquals(List.of("alice request", "carol approve", "alice sign"), audited(id));
    }

    @Test
    void approval_servesNoOtherInputPathHashKeyOrUser() {
        String id = pending();
        bob.approve(id);
        SigningKey twin = rig.client().createKey("twin", P256).sendingMessages();
        SigningKey carols = carol.createKey("release", P256).sendingMessages();

        for (Executable other : List.<Executable>of(
                () -> key.sign("another".getBytes(UTF_8)),
                () -> key.derive("m/1").sign(message),
                () -> key.sign(message, Hash.SHA512),
                () -> key.signDigest(Hash.SHA256.newDigest().digest(message), Hash.SHA256),
                () -> twin.sign(message),
                () -> carols.sign(message))) {
            assertNotEquals(id, pending(other));
        }
        assertSigns();
    }

    @Test
    void denial_holdsForEveryFormOfTheSignature_andUnderAnyRule_untilItsApproverIsRevoked() throws Exception {
        byte[] digest = Hash.SHA256.newDigest().digest(message);
        Executable asDigest = () -> key.signDigest(digest, Hash.SHA256);
        String id = pending();
        String approved = pending(asDigest);
        carol.approve(approved);
        String undecided = pending(() -> key.signDigest(digest, Hash.KECCAK256));

        bob.deny(id);

        for (Executable same : List.<Executable>of(
                () -> key.sign(message),
                asDigest,
                () -> key.signDigest(Arrays.copyOf(digest, 64), Hash.SHA512),
                () -> carol.approve(undecided))) {
            fails(ErrorCode.REFUSED, id + " was denied by bob", same);
        }
        assertEquals(Optional.empty(), listed(carol, undecided));
        pending(() -> key.derive("m/1").sign(message));
        Thread.sleep(1000);
        for (Duration lifetime : List.of(Duration.ofSeconds(1), Duration.ofDays(1))) {
            decision = Decision.requireApproval(List.of("carol"), 1, lifetime);
            fails(ErrorCode.REFUSED, id + " was denied by bob", () -> key.sign(message));
        }
        rig.admin().revoke("bob");
        pending();
        assertDoesNotThrow(asDigest);
        bob.enroll(rig.admin().invite("bob"));
    }

    @Test
    void approval_signsFourTimes_andThenNeitherItNorItsReplayCounts() {
        String id = pending();
        AtomicReference<Request> recorded = new AtomicReference<>();
        bobsWire.set((request, server) -> {
            recorded.set(request);
            return server.send(request);
        });
        bob.approve(id);
        for (int i = 0; i < 4; i++) {
            assertSigns();
        }
        fails(ErrorCode.REFUSED, "signed already", () -> carol.deny(id));

        assertEquals(id, pending());
        bobsWire.set((request, server) -> server.send(request.hasDecideApproval() ? recorded.get() : request));
        fails(ErrorCode.REFUSED, "not signed for request", () -> bob.approve(id));
        assertEquals(id, pending());
        assertEquals(4, audited(id).stream().filter("alice sign"::equals).count());
    }

    @Test
    void requesterAndStrangers_cannotDecide() {
        decision = Decision.requireApproval(List.of("alice", "carol"), 1);
        String id = pending();

        fails(ErrorCode.REFUSED, "their own request", () -> rig.client().approve(id));
        fails(ErrorCode.REFUSED, "not an approver", () -> bob.approve(id));
        fails(ErrorCode.REFUSED, "not an approver", () -> bob.deny(id));
        fails(ErrorCode.NOT_FOUND, "no request", () -> carol.approve("0".repeat(64)));
        fails(ErrorCode.BAD_INPUT, "64 hex digits", () -> carol.approve(id.substring(1)));
        assertEquals(Optional.empty(), listed(rig.client(), id));
        assertEquals(Optional.empty(), listed(bob, id));

        decision = Decision.requireApproval(List.of("alice", "carol"), 2);
        fails(ErrorCode.REFUSED, "too few other approvers", () -> key.sign(message));
    }

    @Test
    void quorum_countsEachApproverOnce_andFollowsThePresentPolicy() {
        String id = pending();
        bob.approve(id);
        decision = Decision.requireApproval(APPROVERS, 2);
        pending();
        assertEquals(1, bob.approve(id).get(0).missingApprovals());
        decision = Decision.requireApproval(List.of("carol"), 1);
        pending();
        carol.approve(id);
        decision = Decision.refuse("frozen");
        fails(ErrorCode.REFUSED, "frozen", () -> key.sign(message));

        decision = Decision.requireApproval(APPROVERS, 2);
        assertSigns();
    }

    @Test
    void lindellKey_signsOnceApproved_andNoRefusalCountsAsAFailure(@TempDir Path folder) throws IOException {
        try (Rig released = Rig.released(folder)) {
            SigningClient approver = released.enrol("bob");
            released.admin()
                    .setPolicy("default: deny\nrules:\n  - then: approve\n    approvers: [bob]\n    quorum: 1\n");
            SigningKey lindell = released.client().key("lindell-P-256");
            approver.deny(pending(() -> lindell.sign(new byte[1])));
            for (int i = 0; i < 3; i++) {
                fails(ErrorCode.REFUSED, "denied by bob", () -> lindell.sign(new byte[1]));
                pending(() -> lindell.sign(message));
            }

            approver.approve(pending(() -> lindell.sign(message)));

            Independent.assertSigned(lindell.curve(), lindell.publicKey(), message, lindell.sign(message));
            released.admin().verifyAudit();
        }
    }

    @Test
    void denial_outweighsApprovals() {
        String id = pending();
        bob.approve(id);
        carol.deny(id);

        fails(ErrorCode.REFUSED, "denied by carol", () -> key.sign(message));
        fails(ErrorCode.REFUSED, "denied by carol", () -> carol.approve(id));
        assertEquals(
                List.of("alice request", "bob approve", "carol deny"),
                audited(id).subList(0, 3));
    }

    @Test
    void approval_ofAnApproverWhoIsRevokedOrEnrolledAgain_stopsCounting() {
        String id = pending();
        carol.approve(id);
        rig.admin().revoke("carol");
        pending();
        fails(ErrorCode.REFUSED, "is revoked", () -> carol.deny(id));
        Backend.execute(rig.serverDir(), null, "UPDATE clients SET revoked = FALSE WHERE name = 'carol'");
        pending();
        fails(ErrorCode.REFUSED, "client carol", carol::approvals);
        carol.enroll(rig.admin().invite("carol"));
        pending();

        carol.approve(id);
        assertSigns();
    }

    @Test
    void approval_olderThanThePresentRuleAllows_hasExpired() throws InterruptedException {
        String id = pending();
        bob.approve(id);
        Thread.sleep(1100);
        decision = Decision.requireApproval(APPROVERS, 1, Duration.ofSeconds(1));

        fails(
                ErrorCode.REFUSED,
                "not approved in time",
                () -> key.waitingForApproval(pending -> {}).sign(message));

        Thread.sleep(50);
        fails(ErrorCode.NOT_FOUND, "expired", () -> bob.approve(id));
        assertEquals(Optional.empty(), listed(bob, id));
    }

    @Test
    void waiting_signsAfterAnApproval_andEndsWithADenial() {
        SigningKey approved = key.waitingForApproval(
                pending -> bob.approve(pending.approvalId().orElseThrow()));
        SigningKey denied =
                key.waitingForApproval(pending -> bob.deny(pending.approvalId().orElseThrow()));

        Independent.assertSigned(key.curve(), key.publicKey(), message, approved.sign(message));
        fails(ErrorCode.REFUSED, "denied by bob", () -> denied.derive("m/7").sign(message));
    }

    @Test
    void approver_refusesContentThatIsNotWhatTheIdStandsFor() {
        String id = pending();
        ByteString harmless = ByteString.copyFromUtf8("harmless");
        showBob(offer -> offer.setSubject(offer.getSubject().toBuilder().setMessage(harmless)));
        fails(ErrorCode.ABORTED, "does not match its id", () -> bob.approve(id));

        showBob(offer -> offer.setSubject(offer.getSubject().toBuilder().setMessage(harmless))
                .setId(ApprovalHashes.id(offer.getSubject())));
        fails(ErrorCode.ABORTED, "does not match its id", () -> bob.approve(id));
        fails(ErrorCode.ABORTED, "does not match its digest", bob::approvals);
        pending();
    }

    @Test
    void approval_inARowThatWasEdited_doesNotCount() {
        String id = pending();
        bob.approve(id);
        Backend.execute(rig.serverDir(), null, "UPDATE approvals SET tag = zeroblob(32) WHERE id = x'" + id + "'");

        fails(ErrorCode.REFUSED, "changed without the master key", () -> key.sign(message));
        assertEquals(1, rig.admin().acceptChanges().size());
        assertEquals(id, pending());
        assertEquals(List.of(), listed(bob, id).orElseThrow().approvedBy());
    }

    @Test
    void longMessages_areListedOverSeveralPages_andPastTheLimitOnlyByDigest() throws Exception {
        SigningKey edwards = rig.client().createKey("edwards", KeySpec.of(Curve.ED25519));
        List<String> ids = new ArrayList<>();
        for (int i = -2; i <= 1; i++) {
            byte[] large = new byte[(512 << 10) + i];
            ids.add(pending(() -> edwards.sign(large)));
        }
        List<ApprovalRequest> shown = carol.approvals().stream()
                .filter(request -> ids.contains(request.id()))
                .toList();

        assertEquals(ids, shown.stream().map(ApprovalRequest::id).toList());
        assertEquals(512 << 10, shown.get(2).message().orElseThrow().length);
        assertFalse(shown.get(3).message().isPresent());
        byte[] longest = new byte[(512 << 10) + 1];
        assertArrayEquals(
                MessageDigest.getInstance("SHA-512").digest(longest),
                shown.get(3).digest());
        carol.approve(ids.get(3));
        Independent.assertSigned(Curve.ED25519, edwards.publicKey(), longest, edwards.sign(longest));
        ids.subList(0, 3).forEach(carol::deny);
    }

    @Test
    void client_atItsLimitOfBytes_isRefused() {
        String id = pending();
        String setSize = "UPDATE approvals SET subject_bytes = %d WHERE id = x'" + id + "'";
        Backend.execute(rig.serverDir(), null, setSize.formatted(64 << 20));
        try {
            fails(ErrorCode.REFUSED, "64 MiB", () -> key.derive("m/2").sign(message));
        } finally {
            Backend.execute(rig.serverDir(), null, setSize.formatted(0));
        }
    }

    @Test
    void restore_keepsRequestsAndDenials_andRevivesNoApproval(@TempDir Path folder) {
        char[] passphrase = Rig.PASSPHRASE.toCharArray();
        Path backup = folder.resolve("backup");
        String id = pending();
        bob.approve(id);
        bob.deny(pending(() -> key.derive("m/3").sign(message)));
        rig.admin().backup(backup, passphrase);
        for (int i = 0; i < 4; i++) {
            assertSigns();
        }

        ServerAdmin.restore(rig.serverDir(), null, backup, passphrase);
        assertEquals(id, pending());

        AsTheServer.execute(rig.serverDir(), null, "DELETE FROM approvals");
        ServerAdmin.restore(rig.serverDir(), null, backup, passphrase);
        assertEquals(List.of(), listed(bob, id).orElseThrow().approvedBy());
        fails(ErrorCode.REFUSED, "denied by bob", () -> key.derive("m/3").sign(message));
        bob.approve(id);
        rig.admin().rotateMasterKey();
        assertSigns();
    }

    @Test
    void decision_thatAsksForApproval_readsAsARefusalToAnOlderPolicy_andChecksItsRule() {
        assertTrue(decision.refusal().isPresent());
        fails(ErrorCode.BAD_INPUT, "quorum", () -> Decision.requireApproval(APPROVERS, 0));
        fails(ErrorCode.BAD_INPUT, "quorum", () -> Decision.requireApproval(APPROVERS, 4));
        fails(ErrorCode.BAD_INPUT, "twice", () -> Decision.requireApproval(List.of("bob", "bob"), 2));
        fails(ErrorCode.BAD_INPUT, "30 days", () -> Decision.requireApproval(APPROVERS, 1, Duration.ofDays(31)));
        fails(ErrorCode.BAD_INPUT, "a second", () -> Decision.requireApproval(APPROVERS, 1, Duration.ofMillis(999)));
        fails(ErrorCode.BAD_INPUT, "from 1 to 64", () -> Decision.requireApproval(List.of(), 1));
        List<String> crowd = IntStream.range(0, 65).mapToObj(i -> "user" + i).toList();
        fails(ErrorCode.BAD_INPUT, "from 1 to 64", () -> Decision.requireApproval(crowd, 1));
    }

    private void showBob(UnaryOperator<ApprovalOffer.Builder> change) {
        bobsWire.set((request, server) -> {
            Response.Builder response = server.send(request).toBuilder();
            if (response.hasApproval()) {
                change.apply(response.getApprovalBuilder());
            } else {
                response.getApprovalsBuilder().getOffersBuilderList().forEach(change::apply);
            }
            return response.build();
        });
    }

    private void assertSigns() {
        Independent.assertSigned(key.curve(), key.publicKey(), message, key.sign(message));
    }

    private String pending() {
        return pending(() -> key.sign(message));
    }

    static String pending(Executable signing) {
        return fails(ErrorCode.APPROVAL_PENDING, "is pending", signing)
                .approvalId()
                .orElseThrow();
    }

    static SigningException fails(ErrorCode code, String words, Executable action) {
        SigningException failure = assertThrows(SigningException.class, action);
        assertEquals(code, failure.code(), failure::getMessage);
        assertTrue(failure.getMessage().contains(words), failure::getMessage);
        return failure;
    }

    private static Optional<ApprovalRequest> listed(SigningClient approver, String id) {
        return approver.approvals().stream()
                .filter(request -> request.id().equals(id))
                .findFirst();
    }

    private List<String> audited(String id) {
        List<String> rows = new ArrayList<>();
        rig.admin().audit().forEach(entry -> {
            if (entry.detail().startsWith("request " + id)) {
                rows.add(entry.client() + " " + entry.action());
            }
        });
        return rows;
    }
}
