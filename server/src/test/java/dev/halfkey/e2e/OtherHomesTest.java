package dev.halfkey.e2e;

import static dev.halfkey.e2e.Signing.MESSAGE;
import static dev.halfkey.e2e.Signing.assertSigns;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.KeySpec;
import dev.halfkey.client.ClientOptions;
import dev.halfkey.client.KeyStoreEntries;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.proto.wire.Error;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.server.AuditQuery;
import dev.halfkey.testing.Expect;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A home meets another client's token or backup, a copy of itself, or a process that has stalled in it. */
class OtherHomesTest {
    private static final KeySpec SPEC = KeySpec.of(Curve.ED25519);
    private static final char[] PASSPHRASE = Rig.PASSPHRASE.toCharArray();

    @TempDir
    Path folder;

    private Rig rig;
    private SigningClient client;
    private SigningKey key;

    @BeforeEach
    void start() {
        rig = new Rig(folder);
        client = rig.client();
        key = client.createKey("k", SPEC);
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    @Test
    void enroll_tokenForAnotherClient_changesNothing() throws IOException {
        String token = rig.admin().invite("bob");
        Map<Path, String> before = Signing.snapshot(rig.home());

        Expect.error(ErrorCode.ALREADY_EXISTS, () -> client.enroll(token), "'alice'", "'bob'");

        assertEquals("bob", rig.open(folder.resolve("bob")).enroll(token).clientName());
        assertEquals(before, Signing.snapshot(rig.home()));
        assertSigns(key);
    }

    @Test
    void restore_anotherClientsBackup_isRefused() throws IOException {
        client.backup(folder.resolve("backup"), PASSPHRASE);
        SigningClient bob = rig.enrol("bob");
        Map<Path, String> before = Signing.snapshot(folder.resolve("bob"));

        Expect.error(
                ErrorCode.ALREADY_EXISTS, () -> bob.restore(folder.resolve("backup"), PASSPHRASE), "'alice'", "'bob'");

        assertEquals(before, Signing.snapshot(folder.resolve("bob")));
    }

    @Test
    void retire_afterACopyCommittedALaterGeneration_failsUntilARefresh() throws IOException {
        SigningClient copy = copy();
        client.refreshKeepingOld("k");
        copy.refreshKeepingOld("k");

        Expect.error(ErrorCode.STALE_SHARE, () -> client.retire("k"), "copy of this home", "still sign");

        assertTrue(key.hasOldShares());
        assertTrue(rig.admin().audit(AuditQuery.all().action("retire").outcome("refused")).stream()
                .anyMatch(row -> row.detail().contains("still sign")));
        client.refresh("k");
        assertFalse(key.hasOldShares());
        Expect.error(ErrorCode.STALE_SHARE, () -> copy.key("k").sign(MESSAGE));
        assertSigns(key);
    }

    @Test
    void retire_whenOnlyACopyHasRefreshed_fails() throws IOException {
        copy().refreshKeepingOld("k");

        Expect.error(ErrorCode.STALE_SHARE, () -> client.retire("k"), "copy of this home");
    }

    @Test
    void refresh_aCopyCommitsJustBeforeTheRetire_fails() throws IOException {
        SigningClient copy = copy();
        AtomicBoolean overtaken = new AtomicBoolean();
        try (Interceptor wire = Interceptor.of(rig)) {
            wire.set((request, server) -> {
                if (request.hasRetire() && !overtaken.getAndSet(true)) {
                    copy.refreshKeepingOld("k");
                }
                return server.send(request);
            });

            Expect.error(ErrorCode.STALE_SHARE, () -> client.refresh("k"), "copy of this home");
        }
    }

    @Test
    void retire_aCopyHasPreparedAGeneration_callsItOff() throws IOException {
        SigningClient copy = copy();
        client.refreshKeepingOld("k");
        AtomicReference<Request> withheld = new AtomicReference<>();
        try (Interceptor wire = new Interceptor(folder.resolve("copy"), "default", rig.serverDir())) {
            wire.set((request, server) -> {
                if (!request.hasCommit()) {
                    return server.send(request);
                }
                withheld.set(request);
                return Response.newBuilder()
                        .setError(Error.newBuilder().setCode(Error.Code.REFUSED))
                        .build();
            });
            Expect.error(ErrorCode.REFUSED, () -> copy.refreshKeepingOld("k"));

            client.retire("k");

            assertEquals(
                    Error.Code.FENCED,
                    wire.connect().send(withheld.get()).getError().getCode());
        }
        assertSigns(key);
    }

    @Test
    void restoreAndAmend_whileARefreshHasStalled_giveUpOnThatKeyAlone() throws Exception {
        client.createKey("z", SPEC);
        client.backup(folder.resolve("backup"), PASSPHRASE);
        Files.delete(rig.home().resolve("keys/z.key"));
        SigningClient hasty = rig.open(rig.home(), ClientOptions.defaults().withTimeout(Duration.ofMillis(100)));
        CountDownLatch stalled = new CountDownLatch(1);
        CountDownLatch end = new CountDownLatch(1);
        try (Interceptor wire = Interceptor.of(rig)) {
            wire.set((request, server) -> {
                stalled.countDown();
                end.await();
                return server.send(request);
            });
            CompletableFuture<Void> refresh = CompletableFuture.runAsync(() -> client.refresh("k"));
            stalled.await();
            try {
                assertTimeoutPreemptively(Duration.ofSeconds(15), () -> {
                    Expect.error(ErrorCode.BUSY, () -> hasty.restore(folder.resolve("backup"), PASSPHRASE), "'k'");
                    Expect.error(
                            ErrorCode.BUSY, () -> KeyStoreEntries.of(hasty).addAlias("k", "other", true, List.of()));
                });
            } finally {
                end.countDown();
                refresh.join();
            }
            assertSigns(client.key("z"));
        }
    }

    private SigningClient copy() throws IOException {
        return rig.open(Signing.copy(rig.home(), folder.resolve("copy")));
    }
}
