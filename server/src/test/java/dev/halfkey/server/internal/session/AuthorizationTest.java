package dev.halfkey.server.internal.session;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.proto.wire.Request;
import dev.halfkey.server.SigningPolicy;
import dev.halfkey.server.SigningPolicy.Decision;
import dev.halfkey.server.SigningRequest;
import dev.halfkey.server.internal.session.Scripted.Line;
import dev.halfkey.server.internal.session.Scripted.Script;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.testing.Rows;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The order in which a request meets the server's checks, the policy and its ticket. */
class AuthorizationTest extends TwoNodes {
    private final List<SigningRequest> asked = new CopyOnWriteArrayList<>();
    private final AtomicInteger rounds = new AtomicInteger();
    private volatile SigningPolicy policy = request -> Decision.allow();
    private Scripted node;
    private Line line;

    @BeforeEach
    void startNodeWithPolicy() {
        node = new Scripted(dir, url, request -> {
            asked.add(request);
            return policy.decide(request);
        });
        line = node.plain("k", rounds::incrementAndGet);
    }

    @AfterEach
    void stopNodeWithPolicy() {
        node.close();
    }

    @Test
    void policy_forARevokedClient_isNotAsked() {
        operator.revoke(Rows.CLIENT);

        assertRefusedUnasked("REFUSED", "revoked");
    }

    @Test
    void policy_forALockedSharingOrKey_isNotAsked() {
        assertEquals("LOCKED", two.plain("k", Script.CHEAT).sign());
        assertRefusedUnasked("LOCKED", "locked");
        operator.unlock(Rows.CLIENT, "k");
        assertRefusedUnasked("NO_TICKET", "ticket");

        line = node.plain("k", rounds::incrementAndGet);
        assertEquals("LOCKED", two.leased("k", Script.CHEAT).sign());
        assertRefusedUnasked("LOCKED", "locked");
    }

    @Test
    void policy_forAKeyThatIsDisabledOrAtItsLimit_isNotAsked_andTheTicketSignsLater() {
        operator.setDisabled(Rows.CLIENT, "k", true);
        assertRefusedUnasked("REFUSED", "disabled");
        operator.setDisabled(Rows.CLIENT, "k", false);
        operator.limit(Rows.CLIENT, "k", 1);
        assertEquals("SIGNED", two.plain("k", Script.SUCCEED).sign());
        assertRefusedUnasked("REFUSED", "hourly limit");
        operator.removeLimit(Rows.CLIENT, "k");

        assertEquals("SIGNED", line.sign());
        assertEquals(1, asked.size());
    }

    @Test
    void ticket_afterThePolicyRefusedOrFailed_signsOnce() {
        policy = request -> Decision.refuse("not today");
        assertEquals("REFUSED", line.sign());
        policy = request -> {
            throw new IllegalStateException("broken");
        };
        assertEquals("REFUSED", line.sign());
        assertEquals(0, rounds.get());
        policy = request -> Decision.allow();

        assertEquals("SIGNED", line.sign());
        assertEquals("NO_TICKET", line.sign());

        assertEquals(1, rounds.get());
        assertEquals(List.of("refused", "refused", "signed"), outcomes("sign"));
    }

    @Test
    void ticket_thatIsDroppedWhileThePolicyDecides_isNotRedeemed() {
        policy = request -> {
            line.tickets.clear();
            return Decision.allow();
        };

        assertEquals("NO_TICKET", line.sign());
        assertEquals(0, rounds.get());
    }

    @Test
    void ticket_forAnotherGeneration_isNeitherUsedNorSpent() {
        Rows.addGeneration(one.store, "k", 2, true);
        Request.Builder other = Request.newBuilder().setSign(line.sign);
        other.getSignBuilder().getKeyBuilder().setGeneration(Rows.generation(2));

        assertEquals("NO_TICKET", line.send(other).join().code());
        assertEquals("SIGNED", line.sign());
    }

    @Test
    void key_thatIsDisabledWhileThePolicyDecides_doesNotSign() {
        policy = request -> {
            operator.setDisabled(Rows.CLIENT, "k", true);
            return Decision.allow();
        };

        assertEquals("REFUSED", line.sign());
        assertEquals(0, controls().getSignatures());
    }

    @Test
    void policy_forAnotherUsersSharing_seesTheOwnerAndTheOwnersNameForTheKey() {
        SharingId bobs = Rows.addAcceptedSharing(one.store, "k", "bob", "mine");

        assertEquals("SIGNED", node.line(bobs, 2, false, Script.SUCCEED).sign());

        SigningRequest request = asked.get(0);
        assertEquals(List.of("bob", Rows.CLIENT, "k"), List.of(request.client(), request.owner(), request.key()));
    }

    @Test
    void request_withoutAPolicy_meetsTheChecksOnlyInItsFinalTransaction() {
        Line plain = one.plain("k", rounds::incrementAndGet);
        operator.setDisabled(Rows.CLIENT, "k", true);

        assertEquals("REFUSED", plain.sign());
        assertEquals(1, rounds.get());
    }

    private void assertRefusedUnasked(String code, String words) {
        Scripted.Answer answer = line.start().join();
        assertEquals(code, answer.code());
        assertTrue(answer.response().getError().getDetail().contains(words), answer::toString);
        assertEquals(List.of(), asked);
        assertEquals(0, rounds.get());
    }
}
