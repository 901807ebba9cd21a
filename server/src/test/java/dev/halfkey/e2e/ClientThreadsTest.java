package dev.halfkey.e2e;

import static dev.halfkey.e2e.Signing.MESSAGE;
import static dev.halfkey.e2e.Signing.P256;
import static dev.halfkey.e2e.Signing.assertSigns;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.KeySpec;
import dev.halfkey.SignatureValue;
import dev.halfkey.SigningException;
import dev.halfkey.client.ClientOptions;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.internal.codec.Address;
import dev.halfkey.server.testing.ForgetfulRelay;
import dev.halfkey.testing.Expect;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Interrupts, more calls than the client can serve, and calls that meet a closed client. */
class ClientThreadsTest {
    private static final Duration SOON = Duration.ofSeconds(15);

    @TempDir
    Path folder;

    private final CountDownLatch hanging = new CountDownLatch(1);
    private final CountDownLatch end = new CountDownLatch(1);
    private Cluster cluster;

    @AfterEach
    void stop() throws IOException {
        end.countDown();
        cluster.close();
    }

    @ParameterizedTest
    @CsvSource({"1,sign", "1,refresh", "2,sign", "2,refresh"})
    void interrupt_whileAServerHangs_failsPromptlyAndKeepsTheFlag(int servers, String operation) throws Exception {
        SigningKey key = start(servers);
        hang(0);
        CompletableFuture<Boolean> flag = new CompletableFuture<>();
        Thread thread = new Thread(() -> flag.completeAsync(
                () -> {
                    Runnable call = operation.equals("sign")
                            ? () -> key.sign(MESSAGE)
                            : () -> cluster.client().refresh("k");
                    Expect.error(ErrorCode.UNAVAILABLE, call::run, "Interrupted");
                    return Thread.currentThread().isInterrupted();
                },
                Runnable::run));
        thread.start();
        hanging.await();

        thread.interrupt();

        assertTrue(flag.get(SOON.toSeconds(), TimeUnit.SECONDS));
        cluster.wire(0).set(Interceptor.Rule.HONEST);
        assertSigns(key);
    }

    @Test
    void signAsync_farMoreThanFitTheDeadline_failsTheExcessAsBusyAndOpensNothingForIt() throws Exception {
        start(1);
        int port = Address.parse(cluster.rig(0).server().address()).port();
        try (ForgetfulRelay relay = new ForgetfulRelay(port)) {
            Interceptor.redirect(cluster.home(), "s0", "127.0.0.1:" + relay.port());
            SigningKey key = open(ClientOptions.defaults().withTimeout(Duration.ofSeconds(3)));
            List<CompletableFuture<ErrorCode>> calls = new ArrayList<>();
            for (int i = 0; i < 10_000; i++) {
                calls.add(
                        key.signAsync(MESSAGE).handle((signature, failure) -> failure == null ? null : code(failure)));
            }

            CompletableFuture.allOf(calls.toArray(CompletableFuture[]::new)).get(SOON.toSeconds(), TimeUnit.SECONDS);

            // Only a call that was in flight at its deadline fails in another way, and costs a connection.
            List<ErrorCode> failures = calls.stream()
                    .map(CompletableFuture::join)
                    .filter(Objects::nonNull)
                    .toList();
            assertTrue(failures.contains(ErrorCode.BUSY));
            assertTrue(failures.stream().filter(code -> code != ErrorCode.BUSY).count() <= 32);
            assertTrue(relay.accepted() <= 32, () -> relay.accepted() + " connections");
        }
    }

    @Test
    void signAsync_whileTheThreadAheadIsStuckInACallback_stillFailsByItsDeadline() throws Exception {
        start(1);
        SigningKey key = open(ClientOptions.defaults().withMaxConnections(1).withTimeout(Duration.ofMillis(500)));
        hang(0);
        CompletableFuture<Void> release = new CompletableFuture<>();
        key.signAsync(MESSAGE).whenComplete((signature, failure) -> release.join());

        CompletableFuture<ErrorCode> queued = key.signAsync(MESSAGE).handle((signature, failure) -> code(failure));

        try {
            assertEquals(ErrorCode.BUSY, queued.get(SOON.toSeconds(), TimeUnit.SECONDS));
        } finally {
            release.complete(null);
        }
    }

    @Test
    void signAsync_inFlightQueuedOrAfterClose_failsWithASigningException() throws Exception {
        start(1);
        SigningClient client =
                cluster.rig(0).open(cluster.home(), ClientOptions.defaults().withMaxConnections(1));
        SigningKey key = client.key("k");
        hang(0);
        List<CompletableFuture<SignatureValue>> calls = List.of(key.signAsync(MESSAGE), key.signAsync(MESSAGE));
        hanging.await();

        client.close();

        Expect.error(ErrorCode.BAD_INPUT, () -> key.signAsync(MESSAGE), "closed");
        Expect.error(ErrorCode.BAD_INPUT, () -> key.signDigestAsync(new byte[32]), "closed");
        for (CompletableFuture<SignatureValue> call : calls) {
            Throwable failure =
                    assertThrows(CompletionException.class, call::join).getCause();
            assertTrue(assertInstanceOf(SigningException.class, failure)
                    .getMessage()
                    .contains("closed"));
        }
    }

    @Test
    void sign_spareServerStopped_doesNotWaitForIt() throws IOException {
        cluster = new Cluster(folder, 2);
        SigningKey key =
                cluster.client().createKey("k", KeySpec.of(Curve.ED25519).withParties(List.of("local", "s0", "s1"), 2));
        assertSigns(key);

        for (int down = 0; down < 2; down++) {
            cluster.rig(down).stopServer();
            assertTimeoutPreemptively(SOON, () -> assertSigns(key));
            cluster.rig(down).restartServer();
        }
    }

    @Test
    void sign_oneNeededServerRefusesAndAnotherIsDown_failsWithoutWaiting() throws IOException {
        SigningKey key = start(2);
        cluster.rig(0).admin().disable(Rig.CLIENT, "k");
        cluster.rig(1).stopServer();

        assertTimeoutPreemptively(SOON, () -> Expect.error(ErrorCode.REFUSED, () -> key.sign(MESSAGE), "disabled"));
    }

    private static ErrorCode code(Throwable failure) {
        return ((SigningException) failure.getCause()).code();
    }

    private SigningKey start(int servers) throws IOException {
        cluster = new Cluster(folder, servers);
        KeySpec spec = servers == 1 ? P256 : KeySpec.of(Curve.ED25519).withParties(List.of("s0", "s1"), 2);
        return cluster.client().createKey("k", spec);
    }

    private SigningKey open(ClientOptions options) {
        return cluster.rig(0).open(cluster.home(), options).key("k");
    }

    private void hang(int server) {
        cluster.wire(server).set((request, upstream) -> {
            hanging.countDown();
            end.await();
            throw new IOException("dropped");
        });
    }
}
