package dev.halfkey.e2e;

import static dev.halfkey.e2e.Signing.MESSAGE;
import static dev.halfkey.e2e.Signing.P256;
import static dev.halfkey.e2e.Signing.assertSigns;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.halfkey.ErrorCode;
import dev.halfkey.SignatureValue;
import dev.halfkey.client.SigningKey;
import dev.halfkey.internal.codec.Address;
import dev.halfkey.server.SigningPolicy.Decision;
import dev.halfkey.server.testing.ForgetfulRelay;
import dev.halfkey.testing.Expect;
import dev.halfkey.testing.Independent;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A long-lived client with default settings, a balancer that forgets flows, and a server that restarts. */
class DeadConnectionsTest {
    /** Well under the default deadline, and long enough for a loaded machine. */
    private static final Duration SOON = Duration.ofSeconds(20);

    @TempDir
    Path folder;

    private final AtomicInteger asked = new AtomicInteger();
    private volatile Duration policyTime = Duration.ZERO;
    private Rig rig;
    private ForgetfulRelay relay;
    private SigningKey key;

    @BeforeEach
    void start() throws IOException {
        rig = new Rig(
                folder,
                settings -> settings.policy(request -> {
                    asked.incrementAndGet();
                    pause(policyTime);
                    return Decision.allow();
                }));
        key = rig.client().createKey("k", P256);
        relay = new ForgetfulRelay(Address.parse(rig.server().address()).port());
        Interceptor.redirect(rig.home(), "default", "127.0.0.1:" + relay.port());
        assertSigns(key);
    }

    @AfterEach
    void stop() {
        relay.close();
        rig.close();
    }

    @Test
    void sign_afterTheFlowIsForgotten_succeedsSoonAndCountsOnce() {
        rig.admin().limit(Rig.CLIENT, "k", 2);
        relay.forgetFlows();

        assertTimeoutPreemptively(SOON, () -> assertSigns(key));

        assertEquals(2, asked.get());
    }

    @Test
    @Tag("heavy")
    void largeMessageAndRefresh_afterTheFlowIsForgotten_succeedSoon() {
        byte[] message = new byte[4 << 20];
        relay.forgetFlows();
        SignatureValue signature =
                assertTimeoutPreemptively(SOON, () -> key.sendingMessages().sign(message));
        Independent.assertSigned(key.curve(), key.publicKey(), message, signature);

        relay.forgetFlows();
        assertTimeoutPreemptively(SOON, () -> rig.client().refresh("k"));

        assertEquals(2, key.generation());
    }

    @Test
    @Tag("heavy")
    void sign_policySlowerThanADeadFlowIsNoticed_isNotCutShort() {
        policyTime = Duration.ofSeconds(6);
        int connections = relay.accepted();

        assertSigns(key);

        assertEquals(2, asked.get());
        assertEquals(connections, relay.accepted());
    }

    @Test
    void sign_lateResponseCrossedATestAndThenTheFlowIsForgotten_succeedsSoon() {
        AtomicBoolean late = new AtomicBoolean();
        WatchedSocket.BeforeRead seemLate = stream -> {
            if (late.getAndSet(false)) {
                while (stream.available() == 0) {
                    pause(Duration.ofMillis(5));
                }
                throw new SocketTimeoutException();
            }
        };
        SigningKey watched =
                rig.open(rig.home(), WatchedSocket.options(seemLate, () -> {})).key("k");
        assertSigns(watched);
        assertSigns(watched);
        late.set(true);
        assertSigns(watched);
        pause(Duration.ofMillis(300));

        relay.forgetFlows();

        assertTimeoutPreemptively(SOON, () -> assertSigns(watched));
    }

    @Test
    void sign_onABusyConnection_takesOneRoundTrip() {
        assertEquals(1, assertSigns(key).traffic().roundTrips());
    }

    @Test
    void sign_whileTheServerRestarts_waitsForIt() {
        SigningKey direct = rig.enrol("bob").createKey("k", P256);
        rig.stopServer();
        CompletableFuture<SignatureValue> refused = direct.signAsync(MESSAGE);
        CompletableFuture<SignatureValue> cutOff = key.signAsync(MESSAGE);
        pause(Duration.ofMillis(500));

        rig.restartServer();

        Independent.assertSigned(direct.curve(), direct.publicKey(), MESSAGE, refused.join());
        Independent.assertSigned(key.curve(), key.publicKey(), MESSAGE, cutOff.join());
    }

    @Test
    void sign_serverDownAndNeverReached_failsAtOnce() {
        rig.stopServer();
        SigningKey fresh = rig.open(rig.home()).key("k");

        assertTimeoutPreemptively(SOON, () -> Expect.error(ErrorCode.UNAVAILABLE, () -> fresh.sign(MESSAGE)));
    }

    @Test
    @Tag("heavy")
    void sign_throughForgottenFlowsAndRestarts_succeedsEveryTime() {
        for (int round = 0; round < 2; round++) {
            relay.forgetFlows();
            assertSigns(key);

            if (round == 1) {
                relay.forgetFlows();
            }
            rig.stopServer();
            CompletableFuture<Void> restart = CompletableFuture.runAsync(
                    rig::restartServer, CompletableFuture.delayedExecutor(2, TimeUnit.SECONDS));
            assertSigns(key);
            restart.join();
        }
        assertEquals(5, asked.get());
    }

    private static void pause(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
