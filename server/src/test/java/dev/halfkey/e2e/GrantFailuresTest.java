package dev.halfkey.e2e;

import static dev.halfkey.e2e.GrantsTest.assertRefused;
import static dev.halfkey.e2e.Signing.MESSAGE;
import static dev.halfkey.e2e.Signing.P256;
import static dev.halfkey.e2e.Signing.assertSigns;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.client.internal.engine.Engine;
import dev.halfkey.client.internal.keys.Accepting;
import dev.halfkey.client.internal.store.Home;
import dev.halfkey.proto.dkls.SignResponse;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.proto.wire.Request.BodyCase;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.server.SigningPolicy;
import dev.halfkey.server.SigningServer;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.testing.Expect;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Grants between parties that fail or cheat. Both clients reach the server through an interceptor. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class GrantFailuresTest {
    private static final int NEVER = -1;

    private final AtomicInteger keys = new AtomicInteger();
    private final AtomicInteger pointsLeft = new AtomicInteger(NEVER);
    private final Set<String> failedAt = ConcurrentHashMap.newKeySet();
    private volatile boolean dead;
    private Path folder;
    private Rig rig;
    private SigningClient alice;
    private SigningClient ci;
    private Interceptor ownerWire;
    private Interceptor userWire;
    private String name;
    private SigningKey key;

    @BeforeAll
    void start(@TempDir Path temporary) throws IOException {
        folder = temporary;
        rig = new Rig(folder);
        alice = rig.client();
        ci = rig.enrol("ci");
        ownerWire = Interceptor.of(rig);
        userWire = new Interceptor(folder.resolve("ci"), "default", rig.serverDir());
    }

    @AfterAll
    void stop() throws IOException {
        ownerWire.close();
        userWire.close();
        rig.close();
    }

    @BeforeEach
    void createKey() {
        ownerWire.set(Interceptor.Rule.HONEST);
        userWire.set(Interceptor.Rule.HONEST);
        name = "key" + keys.incrementAndGet();
        key = alice.createKey(name, P256);
    }

    /** After the failure neither client can send or write, as if it had died. Then both repeat their step. */
    @Test
    void failureAtEverySendAndWrite_losesNothing() {
        ownerWire.set(this::carry);
        userWire.set(this::carry);
        Home home = new Home(
                folder.resolve("ci"), Rig.PASSPHRASE.toCharArray(), new FaultyDisk(this::pass), new SecureRandom());
        try (Engine user = new Engine(home, Duration.ofMinutes(1), 2)) {
            boolean failed = true;
            for (int point = 0; failed; point++) {
                pointsLeft.set(point);
                try {
                    alice.grant(name, ci.identity());
                    user.accept(Accepting.Wanted.parse("alice/" + name, key.fingerprint(), null));
                    assertFalse(dead, "A failure was reported as success");
                } catch (SigningException e) {
                    assertTrue(dead, e.getMessage());
                }
                failed = dead;
                pointsLeft.set(NEVER);
                dead = false;

                assertSigns(key);
                SigningKey granted = share();
                assertSigns(granted);
                assertFalse(granted.hasOldShares());
                assertEquals(
                        Map.of("ci", "active"), rig.admin().key("alice", name).users());
                alice.ungrant(name, "ci");
                if (point % 2 == 0) {
                    ci.delete(name);
                }
            }
        }
        for (String request : List.of(
                "CONFIRM_GRANT", "GRANT", "NEXT", "FETCH_GRANT", "ACCEPT_GRANT", "REFRESH", "COMMIT", "RETIRE")) {
            assertTrue(
                    failedAt.containsAll(List.of(request + " sent", request + " written", request + " answered")),
                    request);
        }
        assertTrue(failedAt.containsAll(List.of("client before writing", "client after writing")));
    }

    @Test
    void grantedShare_signsOnlyAfterTheUsersRefresh() {
        alice.grant(name, ci.identity());
        for (BodyCase cut : List.of(BodyCase.ACCEPT_GRANT, BodyCase.REFRESH)) {
            userWire.set((request, server) -> {
                if (request.getBodyCase() == cut) {
                    throw new IOException("cut");
                }
                return server.send(request);
            });
            Expect.error(ErrorCode.UNAVAILABLE, () -> ci.accept("alice/" + name, key.fingerprint()));

            assertRefused("Accept it again", () -> ci.key(name).sign(MESSAGE));
        }
    }

    @Test
    void offerOfAnotherKey_isNotStored() {
        alice.grant(name, ci.identity());
        String planted = alice.createKey(name + "-planted", P256).fingerprint();
        alice.grant(name + "-planted", ci.identity());
        userWire.set((request, server) -> server.send(request.toBuilder()
                .setFetchGrant(request.getFetchGrant().toBuilder().setKey(name + "-planted"))
                .build()));

        Expect.error(ErrorCode.ABORTED, () -> ci.accept("alice/" + name, key.fingerprint()));
        Expect.error(ErrorCode.ABORTED, () -> ci.accept("alice/" + name, planted));
        Expect.error(ErrorCode.NOT_FOUND, () -> ci.key(name));
    }

    @Test
    void grantWithoutAskingFirst_replacesNoAcceptedSharing_andIsTheOwnersAlone() throws IOException {
        AtomicReference<Request> sent = new AtomicReference<>();
        ownerWire.set((request, server) -> {
            if (request.hasGrant()) {
                sent.set(request);
            }
            return server.send(request);
        });
        SigningKey granted = share();
        Request.Builder again = sent.get().toBuilder();

        assertEquals(
                Code.BAD_REQUEST,
                ownerWire.connect().send(again.build()).getError().getCode());
        again.getGrantBuilder().getChildBuilder().setKeyId(ByteString.copyFrom(new byte[16]));
        assertEquals(
                Code.BUSY, ownerWire.connect().send(again.build()).getError().getCode());
        assertEquals(
                Code.NO_SUCH_KEY,
                userWire.connect().send(again.build()).getError().getCode());
        assertSigns(granted);
    }

    @Test
    void failedCheck_locksOneUser_andGrantingAgainDoesNotLiftIt() {
        SigningKey granted = share();
        userWire.set((request, server) -> server.send(withWrongProduct(request)));
        Expect.error(ErrorCode.LOCKED, () -> granted.sign(MESSAGE));
        userWire.set(Interceptor.Rule.HONEST);

        assertSigns(key);
        Expect.error(ErrorCode.LOCKED, () -> alice.grant(name, ci.identity()));
        alice.ungrant(name, "ci");
        Expect.error(ErrorCode.LOCKED, () -> alice.grant(name, ci.identity()));
        assertEquals(Map.of("ci", "locked"), rig.admin().key("alice", name).users());

        rig.admin().unlock("alice", name);
        assertSigns(share());
    }

    @Test
    void failedCheckOfAUser_duringTheOwnersRefresh_doesNotAbortIt() {
        SigningKey granted = share();
        userWire.set((request, server) -> server.send(withWrongProduct(request)));
        ownerWire.set((request, server) -> {
            if (request.hasNext()) {
                Expect.error(ErrorCode.LOCKED, () -> granted.sign(MESSAGE));
            }
            return server.send(request);
        });

        alice.refresh(name);

        assertEquals(2, alice.key(name).generation());
        assertEquals(Map.of("ci", "locked"), rig.admin().key("alice", name).users());
    }

    @Test
    void creationUnderTheNameOfAnOwnedKey_learnsNothingOfAnotherUsersRefresh() {
        ci.accept(alice.grant(name, ci.identity()).key(), key.fingerprint(), name + "-mine");
        rig.admin().setOwner("alice", name, "ci");
        ownerWire.set((request, server) -> {
            if (request.hasCommit()) {
                throw new IOException("cut");
            }
            return server.send(request);
        });
        Expect.error(ErrorCode.UNAVAILABLE, () -> alice.refresh(name));

        Expect.error(ErrorCode.ALREADY_EXISTS, () -> ci.createKey(name, P256));
    }

    @Test
    void serverWithAPolicy_refusesGrantsUntilItsBuilderAllowsThem() {
        SigningKey granted = share();
        List<String> asked = new CopyOnWriteArrayList<>();
        SigningServer.Builder node = SigningServer.builder(rig.serverDir())
                .listen(rig.server().address())
                .policy(request -> {
                    asked.add(request.client() + " " + request.owner() + "/" + request.key());
                    return SigningPolicy.Decision.allow();
                });
        rig.stopServer();
        try {
            SigningServer strict = node.start();
            try (strict) {
                assertRefused("allowGrants", () -> alice.grant(name, ci.identity()));
                assertRefused("allowGrants", () -> granted.sign(MESSAGE));
                assertSigns(key);
            }
            SigningServer allowing = node.allowGrants().start();
            try (allowing) {
                alice.grant(name, ci.identity());
                assertSigns(granted);
            }
        } finally {
            rig.restartServer();
        }
        assertEquals(List.of("alice alice/" + name, "ci alice/" + name), asked);
    }

    private SigningKey share() {
        return ci.accept(alice.grant(name, ci.identity()).key(), key.fingerprint());
    }

    private Response carry(Request request, Interceptor.Upstream server) throws IOException {
        pass(request.getBodyCase() + " sent");
        try {
            pass(request.getBodyCase() + " written");
        } catch (IOException e) {
            Backend.setBroken(rig.serverDir(), null, true);
            try {
                server.send(request);
            } finally {
                Backend.setBroken(rig.serverDir(), null, false);
            }
            throw e;
        }
        Response response = server.send(request);
        pass(request.getBodyCase() + " answered");
        return response;
    }

    private void pass(String point) throws IOException {
        if (!dead && pointsLeft.get() != NEVER && pointsLeft.getAndDecrement() == 0) {
            failedAt.add(point);
            dead = true;
        }
        if (dead) {
            throw new IOException("failed at " + point);
        }
    }

    private static Request withWrongProduct(Request request) throws IOException {
        if (!request.hasSign()) {
            return request;
        }
        SignResponse.Builder message = SignResponse.parseFrom(request.getSign().getPayload()).toBuilder();
        message.getKeyProductBuilder().setMu(Expect.flip(message.getKeyProduct().getMu(), 0));
        return request.toBuilder()
                .setSign(
                        request.getSign().toBuilder().setPayload(message.build().toByteString()))
                .build();
    }
}
