package dev.halfkey.server.internal.net;

import static dev.halfkey.server.testing.Peer.ok;
import static dev.halfkey.server.testing.Peer.open;
import static dev.halfkey.server.testing.Peer.refused;
import static dev.halfkey.server.testing.Peer.sign;
import static dev.halfkey.testing.Expect.error;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.Scheme;
import dev.halfkey.internal.codec.Wire;
import dev.halfkey.internal.identity.Identity;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.protocol.Context;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.proto.wire.Enroll;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.proto.wire.KeyDescription;
import dev.halfkey.proto.wire.KeyRef;
import dev.halfkey.proto.wire.Next;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.server.SigningPolicy.Decision;
import dev.halfkey.server.testing.Peer;
import dev.halfkey.shaded.protobuf.ByteString;
import java.net.Socket;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Each limit, at it and just over it. */
class LimitsTest extends Serving {
    private static final String NO_RUN = "No run";

    @Test
    void sizes() throws Exception {
        start(settings -> settings);
        Function<ByteString, Request.Builder> enroll =
                bytes -> Request.newBuilder().setEnroll(Enroll.newBuilder().setSecret(bytes));
        Peer stranger = Peer.stranger(server).greeted();
        refused(Code.REFUSED, "token is used", stranger.ask(sized(Wire.MAX_ANONYMOUS_FRAME_BYTES, enroll)));
        refused(Code.REFUSED, "frame limit of 4 KiB", stranger.ask(sized(Wire.MAX_ANONYMOUS_FRAME_BYTES + 1, enroll)));
        Peer.assertClosed(stranger.socket);

        Peer alice = Peer.enrolled(server, "alice");
        refused(Code.REFUSED, "token is used", alice.ask(sized(RequestParser.MAX_STRUCTURE_BYTES, enroll)));
        refused(Code.BAD_REQUEST, "limit of 8 KiB", alice.ask(sized(RequestParser.MAX_STRUCTURE_BYTES + 1, enroll)));

        KeyRef key = alice.createKey("k".repeat(Wire.MAX_NAME_LENGTH));
        Context context = alice.context(Scheme.FROST, Curve.ED25519, "long");
        refused(
                Code.BAD_REQUEST,
                "name limit",
                alice.ask(Peer.create("k".repeat(Wire.MAX_NAME_LENGTH + 1), context, ByteString.EMPTY)));

        refused(Code.ABORTED, "", alice.ask(sign(key, alice.ask(open(key)), Wire.MAX_MESSAGE_BYTES)));
        refused(
                Code.BAD_REQUEST,
                "limit of 4 MiB",
                alice.ask(sign(key, alice.ask(open(key)), Wire.MAX_MESSAGE_BYTES + 1)));

        for (int depth : List.of(255, 256)) {
            Request.Builder deep = sign(key, alice.ask(open(key)), 1);
            deep.setSign(deep.getSign().toBuilder().setPath(ByteString.copyFrom(new byte[4 * depth])));
            refused(Code.BAD_REQUEST, depth == 255 ? "on Ed25519" : "derivation depth limit", alice.ask(deep));
        }

        refused(Code.BAD_REQUEST, NO_RUN, alice.ask(next(Wire.MAX_FRAME_BYTES)));
        refused(Code.BAD_REQUEST, "frame limit of 5 MiB", alice.ask(next(Wire.MAX_FRAME_BYTES + 1)));
    }

    @Test
    void namesAndParties() throws Exception {
        start(settings -> settings);
        String longest = "n".repeat(Wire.MAX_NAME_LENGTH);
        String pin = "11".repeat(Pin.LENGTH);

        Peer client = Peer.enrolled(server, longest);
        server.admin().peer(longest, pin);
        error(ErrorCode.BAD_INPUT, () -> server.admin().invite(longest + "n"), "limit of 128");
        error(ErrorCode.BAD_INPUT, () -> server.admin().peer(longest + "n", pin), "limit of 128");

        Request.Builder create = Peer.create("k", client.context(Scheme.FROST, Curve.ED25519, "k"), ByteString.EMPTY);
        KeyDescription.Builder key = create.getCreate().getKey().toBuilder();
        SecureRandom random = new SecureRandom();
        for (int parties = 3; parties <= Roster.MAX_PARTIES + 1; parties++) {
            key.setRoster(key.getRoster().concat(Identity.generate(random).pin().bytes()));
            create.setCreate(create.getCreate().toBuilder().setKey(key));
            if (parties == Roster.MAX_PARTIES) {
                refused(Code.REFUSED, "other servers", client.ask(create));
            }
        }
        refused(Code.BAD_REQUEST, "32", client.ask(create));
    }

    @Test
    void connections() throws Exception {
        start(settings -> settings.maxConnections(3).maxConnectionsPerClient(2));
        Peer alice = Peer.enrolled(server, "alice");
        Peer second = alice.twin().greeted();
        refused(Code.BUSY, "connections per client limit", alice.twin().hello());
        Peer bob = Peer.enrolled(server, "bob");
        refused(Code.BUSY, "its connections limit", bob.twin().hello());

        second.close();
        awaitLevel("connections", 2);
        ok(bob.twin().hello());
    }

    @Test
    void anonymousConnections_displaceTheOldestAndNeverAClient() throws Exception {
        start(settings -> settings.maxAnonymousConnections(2));
        Peer alice = Peer.enrolled(server, "alice");
        Peer oldest = Peer.stranger(server).greeted();
        Peer second = Peer.stranger(server).greeted();
        refused(Code.BAD_REQUEST, "one hello", oldest.hello());

        ok(alice.twin().hello());

        Peer.assertClosed(oldest.socket);
        refused(Code.BAD_REQUEST, "one hello", second.hello());
        refused(Code.BAD_REQUEST, NO_RUN, alice.ask(next(10)));
    }

    @Test
    void bufferedBytes_leaveAQuarterToOtherClients() throws Exception {
        start(settings -> settings.maxBufferedBytes(40_000));
        Peer alice = Peer.enrolled(server, "alice");
        Peer bob = Peer.enrolled(server, "bob");
        refused(Code.BUSY, "buffered bytes limit", alice.ask(next(30_001)));
        alice.write(Arrays.copyOf(Peer.frame(next(30_000).build().toByteArray()), 100));
        awaitLevel("buffered_bytes", 30_000);

        refused(Code.BAD_REQUEST, NO_RUN, bob.ask(next(10_000)));
        refused(Code.BUSY, "buffered bytes limit", bob.ask(next(10_001)));

        alice.close();
        awaitLevel("buffered_bytes", 0);
        refused(Code.BAD_REQUEST, NO_RUN, bob.ask(next(30_000)));
    }

    @Test
    void bufferedBytes_ofAWaitingRequest_outlastItsConnection() throws Exception {
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Decision> verdict = new CompletableFuture<>();
        start(settings -> settings.workers(1).maxBufferedBytes(40_000).policy(request -> {
            entered.complete(null);
            return verdict.get();
        }));
        Peer working = Peer.enrolled(server, "alice");
        KeyRef key = working.createKey("k");
        Peer gone = working.twin().greeted();
        Peer over = working.twin().greeted();
        working.send(sign(key, working.ask(open(key)), 1));
        entered.join();
        gone.send(next(30_000));
        awaitLevel("queued_requests", 1);
        gone.close();
        awaitLevel("connections", 2);

        assertTrue(get("/metrics").contains("halfkey_buffered_bytes 30000.0"));
        refused(Code.BUSY, "buffered bytes limit", over.ask(next(30_000)));
        verdict.complete(Decision.refuse("no"));
        awaitLevel("buffered_bytes", 0);
    }

    @Test
    void queuedRequests_overTheLimit_areBusyAndKeepTheirTicket() throws Exception {
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Decision> verdict = new CompletableFuture<>();
        start(settings -> settings.workers(1).maxQueuedRequests(1).policy(request -> {
            entered.complete(null);
            return verdict.get();
        }));
        Peer working = Peer.enrolled(server, "alice");
        KeyRef key = working.createKey("k");
        Peer queued = working.twin().greeted();
        Peer over = working.twin().greeted();
        Request.Builder late = sign(key, over.ask(open(key)), 1);
        working.send(sign(key, working.ask(open(key)), 1));
        entered.join();
        queued.send(open(key));
        awaitLevel("queued_requests", 1);

        refused(Code.BUSY, "queued requests limit", over.ask(late));

        verdict.complete(Decision.refuse("no"));
        refused(Code.REFUSED, "policy: no", working.read());
        ok(queued.read());
        refused(Code.REFUSED, "policy: no", over.ask(late));
    }

    @Test
    void tickets() throws Exception {
        start(settings -> settings.maxTicketsPerConnection(2).maxTicketsPerClient(3));
        Peer alice = Peer.enrolled(server, "alice");
        List<KeyRef> keys = List.of(alice.createKey("a"), alice.createKey("b"), alice.createKey("c"));
        Response a = alice.ask(open(keys.get(0)));
        Response b = alice.ask(open(keys.get(1)));
        ok(alice.ask(open(keys.get(2))));
        Peer second = alice.twin().greeted();
        ok(second.ask(open(keys.get(0))));
        Peer third = alice.twin().greeted();

        refused(Code.BUSY, "tickets per client limit", third.ask(open(keys.get(0))));
        refused(Code.NO_TICKET, "", alice.ask(sign(keys.get(0), a, 1)));
        refused(Code.ABORTED, "", alice.ask(sign(keys.get(1), b, 1)));
        ok(third.ask(open(keys.get(0))));
        alice.close();
        awaitLevel("tickets", 2);
        second.close();
        third.close();
        awaitLevel("tickets", 0);
    }

    @Test
    void ticketLifetime() throws Exception {
        start(settings -> settings.ticketLifetime(Duration.ofMillis(100)));
        Peer alice = Peer.enrolled(server, "alice");
        KeyRef key = alice.createKey("k");
        long before = System.nanoTime();
        Response ticket = ok(alice.ask(open(key)));

        awaitLevel("tickets", 0);

        assertTrue(System.nanoTime() - before >= Duration.ofMillis(100).toNanos());
        refused(Code.NO_TICKET, "expired", alice.ask(sign(key, ticket, 1)));
    }

    @Test
    void deadlines_endSilentSlowAndIdleConnections_andNotBefore() throws Exception {
        start(settings -> settings);
        Peer first = Peer.enrolled(server, "alice");
        String address = server.address();
        server.close();
        Duration frame = Duration.ofSeconds(2);
        Duration idle = Duration.ofSeconds(3);
        start(settings -> settings.listen(address).frameTimeout(frame).idleTimeout(idle));
        long before = System.nanoTime();
        Peer idler = first.twin().greeted();
        Peer slow = first.twin().greeted();
        slow.write(new byte[] {0, 0, 0, 9, 1});

        try (Socket silent = connect(address)) {
            Peer.assertClosed(silent);
        }
        assertTrue(System.nanoTime() - before >= frame.toNanos());
        Peer.assertClosed(slow.socket);
        Peer.assertClosed(idler.socket);

        assertTrue(System.nanoTime() - before >= idle.toNanos());
        for (String reason : List.of("not_enrolled", "slow", "idle")) {
            assertTrue(
                    get("/metrics").contains("halfkey_connections_dropped_total{reason=\"" + reason + "\"} 1.0"),
                    reason);
        }
    }

    @Test
    void drainTimeout_endsARequestInProgress_andNotBefore() throws Exception {
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Decision> verdict = new CompletableFuture<>();
        Duration drain = Duration.ofMillis(200);
        start(settings -> settings.drainTimeout(drain).policy(request -> {
            entered.complete(null);
            return verdict.get();
        }));
        Peer alice = Peer.enrolled(server, "alice");
        KeyRef key = alice.createKey("k");
        alice.send(sign(key, alice.ask(open(key)), 1));
        entered.join();

        long before = System.nanoTime();
        CompletableFuture<Void> closing = CompletableFuture.runAsync(server::close);
        Peer.assertClosed(alice.socket);

        assertTrue(System.nanoTime() - before >= drain.toNanos());
        verdict.complete(Decision.refuse("late"));
        closing.join();
    }

    private static Request.Builder next(int frameBytes) {
        return sized(
                frameBytes,
                bytes -> Request.newBuilder().setNext(Next.newBuilder().setPayload(bytes)));
    }

    private static Request.Builder sized(int frameBytes, Function<ByteString, Request.Builder> around) {
        int overhead =
                around.apply(ByteString.copyFrom(new byte[frameBytes])).build().getSerializedSize() - frameBytes;
        Request.Builder request = around.apply(ByteString.copyFrom(new byte[frameBytes - overhead]));
        assertEquals(frameBytes, request.build().getSerializedSize());
        return request;
    }
}
