package dev.halfkey.server.internal.net;

import static dev.halfkey.server.testing.Peer.ok;
import static dev.halfkey.server.testing.Peer.open;
import static dev.halfkey.server.testing.Peer.refused;
import static dev.halfkey.server.testing.Peer.sign;
import static dev.halfkey.testing.Expect.error;
import static dev.halfkey.testing.Expect.flip;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.Scheme;
import dev.halfkey.proto.wire.Commit;
import dev.halfkey.proto.wire.Delete;
import dev.halfkey.proto.wire.Discard;
import dev.halfkey.proto.wire.Error;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.proto.wire.Fence;
import dev.halfkey.proto.wire.Hello;
import dev.halfkey.proto.wire.KeyRef;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.server.AuditQuery;
import dev.halfkey.server.SigningPolicy.Decision;
import dev.halfkey.server.SigningServer;
import dev.halfkey.server.internal.store.AsTheServer;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.server.testing.Peer;
import dev.halfkey.server.testing.Rows;
import dev.halfkey.server.testing.Waiting;
import dev.halfkey.shaded.protobuf.ByteString;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Requests that the real client would not send, and what surrounds requests. */
class ProtocolTest extends Serving {
    @Test
    void connection_mustGreetAndKeepItsTurn_andCannotBeResumed() throws Exception {
        start(settings -> settings);
        Peer alice = Peer.enrolled(server, "alice");
        KeyRef key = alice.createKey("k");
        refused(Code.BAD_REQUEST, "one hello", alice.twin().ask(open(key)));
        refused(
                Code.UNSUPPORTED,
                "version 1",
                alice.twin()
                        .ask(Request.newBuilder().setHello(Hello.newBuilder().addVersions(2))));
        refused(Code.UNSUPPORTED, "this request", alice.ask(Request.newBuilder()));
        refused(Code.UNSUPPORTED, "feature", alice.ask(open(key).addRequiredFeatures("later")));
        alice.write(Peer.frame(new byte[] {-1}));
        refused(Code.BAD_REQUEST, "does not hold a request", alice.read());

        // A resumed session would keep the first one's time of creation.
        Peer again = alice.twin().greeted();
        assertTrue(again.socket.getSession().getCreationTime()
                > alice.socket.getSession().getCreationTime());
        again.write(new byte[8]);
        Peer.assertClosed(again.socket);
        assertTrue(get("/metrics").contains("reason=\"out_of_turn\"} 1.0"));
    }

    @ParameterizedTest
    @EnumSource
    void token_worksForOneKeyUntilItExpiresOrIsCancelled(Backend backend) throws Exception {
        String url = backend.create();
        start(settings -> url == null ? settings : settings.database(url));
        String token = server.admin().invite("alice");
        String spare = server.admin().invite("alice");
        Peer alice = Peer.stranger(server).greeted();
        Peer other = Peer.stranger(server).greeted();
        ok(alice.enrol(token));
        ok(alice.enrol(token));
        KeyRef key = alice.createKey("k");
        refused(Code.REFUSED, "token is used", other.enrol(token));
        refused(Code.REFUSED, "token is used", other.enrol(spare));
        refused(Code.REFUSED, "not enrolled", other.ask(open(key)));
        refused(Code.REFUSED, "another client", alice.enrol(server.admin().invite("bob")));

        String cancelled = server.admin().invite("alice");
        server.admin().revoke("alice");
        refused(Code.REFUSED, "token is used", other.enrol(cancelled));
        refused(Code.REFUSED, "revoked", alice.ask(open(key)));
        Peer.assertClosed(alice.socket);
        String expired = server.admin().invite("alice", server.address(), Duration.ofDays(30));
        AsTheServer.execute(
                dir,
                url,
                "UPDATE invitations SET expires_at = expires_at - "
                        + Duration.ofDays(30).toMillis());
        refused(Code.REFUSED, "expired", other.enrol(expired));
        error(
                ErrorCode.BAD_INPUT,
                () -> server.admin()
                        .invite("alice", server.address(), Duration.ofDays(30).plusMillis(1)));

        ok(other.enrol(server.admin().invite("alice")));
        ok(other.ask(open(key)));
        refused(Code.REFUSED, "not enrolled", alice.twin().greeted().ask(open(key)));
    }

    @ParameterizedTest
    @EnumSource
    void creation_isSettledOnlyByTheRules(Backend backend) throws Exception {
        String url = backend.create();
        start(settings -> url == null ? settings : settings.database(url));
        Peer alice = Peer.enrolled(server, "alice");
        Commit commit = alice.prepare("k");
        KeyRef key = commit.getKey();
        Request.Builder rival = Peer.create("k", alice.context(Scheme.FROST, Curve.ED25519, "rival"), ByteString.EMPTY);
        Request.Builder fence = Request.newBuilder().setFence(Fence.newBuilder().setKey(key));
        Request.Builder discard =
                Request.newBuilder().setDiscard(Discard.newBuilder().setKey(key));

        assertEquals("", server.admin().key("alice", "k").publicKey());
        refused(Code.STALE, "", alice.ask(open(key)));
        assertEquals(
                key.getGeneration(), refused(Code.PENDING, "", alice.ask(rival)).getPending());
        refused(
                Code.ABORTED,
                "",
                alice.ask(Request.newBuilder()
                        .setCommit(commit.toBuilder().setConfirmation(flip(commit.getConfirmation(), 5)))));
        refused(Code.BAD_REQUEST, "fenced", alice.ask(discard));
        assertFalse(ok(alice.ask(fence)).getFence().getCommitted());
        refused(
                Code.FENCED,
                "",
                alice.ask(Request.newBuilder().setCommit(commit.toBuilder().setCompleting(true))));
        ok(alice.ask(discard));
        assertEquals(List.of(), server.admin().keys());
        refused(
                Code.FENCED,
                "",
                alice.ask(Peer.create("k", alice.context(Scheme.FROST, Curve.ED25519, "k"), ByteString.EMPTY)));
    }

    @Test
    void key_isReachedOnlyByItsOwnerWithItsGeneration_whichNoErrorReveals() throws Exception {
        start(settings -> settings);
        Peer alice = Peer.enrolled(server, "alice");
        Peer bob = Peer.enrolled(server, "bob");
        KeyRef key = alice.createKey("k");
        KeyRef guess = key.toBuilder()
                .setGeneration(Rows.generation(2).toBuilder().setNumber(1))
                .build();

        refused(Code.NO_SUCH_KEY, "", bob.ask(open(key)));
        ok(bob.ask(delete(key)));
        for (Error error : List.of(
                refused(Code.STALE, "number 1", alice.ask(delete(guess))),
                refused(Code.STALE, "number 1", alice.ask(sign(guess, alice.ask(open(key)), 1))),
                refused(
                        Code.NAME_TAKEN,
                        "",
                        alice.ask(Peer.create(
                                "k", alice.context(Scheme.FROST, Curve.ED25519, "j"), ByteString.EMPTY))))) {
            assertFalse(error.toByteString()
                    .toStringUtf8()
                    .contains(key.getGeneration().getId().toStringUtf8()));
        }
        server.admin().disable("alice", "k");
        refused(Code.REFUSED, "disabled", alice.ask(delete(key)));
        server.admin().enable("alice", "k");
        ok(alice.ask(open(key)));
        ok(alice.ask(delete(key)));
        refused(Code.NO_SUCH_KEY, "", alice.ask(open(key)));
    }

    @Test
    void policy_thatThrowsOrQuotesAClient_refusesInOneSafeLine() throws Exception {
        start(settings -> settings.policy(request -> {
            if (request.message().orElseThrow().length == 1) {
                throw new IllegalStateException("an internal detail");
            }
            return Decision.refuse("'; DROP TABLE audit;\0\n\u001b[2J" + "x".repeat(1000));
        }));
        Peer alice = Peer.enrolled(server, "alice");
        KeyRef key = alice.createKey("k");

        Error failed = refused(Code.REFUSED, "policy failed", alice.ask(sign(key, alice.ask(open(key)), 1)));
        Error quoted = refused(Code.REFUSED, "audit;???[2J", alice.ask(sign(key, alice.ask(open(key)), 2)));

        assertFalse(failed.getDetail().contains("internal detail"));
        assertEquals(400, quoted.getDetail().length());
        assertEquals(
                quoted.getDetail(),
                server.admin().audit(AuditQuery.all().last(1)).get(0).detail());
    }

    @Test
    void close_finishesTheRequestInProgress_andSaysSoToTheHealthCheck() throws Exception {
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Decision> verdict = new CompletableFuture<>();
        start(settings -> settings.drainTimeout(Duration.ofMinutes(1)).policy(request -> {
            entered.complete(null);
            return verdict.get();
        }));
        Peer busy = Peer.enrolled(server, "alice");
        Peer idle = busy.twin().greeted();
        KeyRef key = busy.createKey("k");
        assertTrue(get("/health").startsWith("HTTP/1.1 200"));
        assertTrue(get("/other").startsWith("HTTP/1.1 404"));
        error(
                ErrorCode.BAD_INPUT,
                () -> SigningServer.builder(dir).listen(server.address()).start(),
                "Cannot listen");
        busy.send(sign(key, busy.ask(open(key)), 1));
        entered.join();

        CompletableFuture<Void> closing = CompletableFuture.runAsync(server::close);

        Peer.assertClosed(idle.socket);
        assertTrue(get("/health").startsWith("HTTP/1.1 503"));
        verdict.complete(Decision.refuse("late"));
        refused(Code.REFUSED, "late", busy.read());
        closing.join();
    }

    @Test
    void close_withADrainDelay_failsTheHealthCheckAndGoesOnServing() throws Exception {
        start(settings -> settings.drainDelay(Duration.ofHours(1)));
        Peer alice = Peer.enrolled(server, "alice");
        KeyRef key = alice.createKey("k");
        Thread closing = new Thread(server::close);

        closing.start();
        try {
            Waiting.until(() -> get("/health").startsWith("HTTP/1.1 503"));
            ok(alice.ask(open(key)));
            ok(alice.ask(open(key)));
            ok(alice.twin().greeted().ask(open(key)));
        } finally {
            closing.interrupt();
        }
        closing.join();

        Peer.assertClosed(alice.socket);
    }

    @Test
    void health_whileWritesFail_isBad() throws Exception {
        start(settings -> settings);
        Backend.execute(dir, null, "ALTER TABLE settings RENAME TO aside");
        Backend.setBroken(dir, null, true);
        error(ErrorCode.UNAVAILABLE, () -> server.admin().invite("alice", server.address()), "database failed");
        assertTrue(get("/health").contains("database unavailable"));

        Backend.execute(dir, null, "ALTER TABLE aside RENAME TO settings");
        Waiting.until(() -> get("/health").startsWith("HTTP/1.1 200"));
    }

    private static Request.Builder delete(KeyRef key) {
        return Request.newBuilder().setDelete(Delete.newBuilder().setKey(key));
    }
}
