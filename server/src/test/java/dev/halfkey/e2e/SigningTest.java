package dev.halfkey.e2e;

import static dev.halfkey.e2e.Signing.MESSAGE;
import static dev.halfkey.e2e.Signing.P256;
import static dev.halfkey.e2e.Signing.assertSigns;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.Hash;
import dev.halfkey.KeySpec;
import dev.halfkey.Scheme;
import dev.halfkey.SignatureValue;
import dev.halfkey.Traffic;
import dev.halfkey.client.ClientOptions;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.proto.wire.Error;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.testing.Expect;
import dev.halfkey.testing.Independent;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.PublicKey;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SigningTest {
    @TempDir
    Path folder;

    private Rig rig;

    @BeforeEach
    void start() {
        rig = new Rig(folder);
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    @ParameterizedTest
    @CsvSource({
        "dkls,P-256,72000,1",
        "dkls,secp256k1,72000,1",
        "dkls,P-384,134500,1",
        "dkls,P-521,238500,1",
        "lindell,P-256,2500,2",
        "frost,Ed25519,600,1"
    })
    void key_signsWithinItsBytesAndAfterBothSidesRestart(String scheme, String curve, int bytes, int trips) {
        SigningKey key = rig.client().createKey("k", KeySpec.of(Scheme.forName(scheme), Curve.forName(curve)));

        assertSignsWithinAndAfterRestart(key, bytes, trips);
    }

    @ParameterizedTest
    @CsvSource({"secp256k1,2500", "P-384,4300", "P-521,6300"})
    void storedLindellKey_signsWithinItsBytesAndAfterBothSidesRestart(String curve, int bytes) throws IOException {
        rig.close();
        rig = Rig.released(folder.resolve("released"));

        assertSignsWithinAndAfterRestart(rig.client().key("lindell-" + curve), bytes, 2);
    }

    private void assertSignsWithinAndAfterRestart(SigningKey key, int bytes, int trips) {
        PublicKey publicKey = key.publicKey();
        assertSigns(key);

        Traffic warm = assertSigns(key).traffic();
        assertTrue(warm.bytesSent() + warm.bytesReceived() <= bytes, warm::toString);
        assertEquals(trips, warm.roundTrips());

        rig.restartServer();
        assertSigns(key);
        SigningKey reopened = rig.restartClient().key(key.name());
        assertEquals(publicKey, reopened.publicKey());
        assertSigns(reopened);
    }

    @Test
    void traffic_isWhatCrossedTheConnection() throws IOException {
        SigningKey key = rig.client().createKey("k", P256);
        try (Interceptor wire = Interceptor.of(rig)) {
            assertSigns(key);
            AtomicLong sent = new AtomicLong();
            AtomicLong received = new AtomicLong();
            wire.set((request, server) -> {
                Response response = server.send(request);
                sent.addAndGet(4 + request.getSerializedSize());
                received.addAndGet(4 + response.getSerializedSize());
                return response;
            });
            long before = rig.client().traffic().bytesSent();

            Traffic traffic = assertSigns(key).traffic();

            assertEquals(sent.get(), traffic.bytesSent());
            assertEquals(received.get(), traffic.bytesReceived());
            assertEquals(sent.get(), rig.client().traffic().bytesSent() - before);
        }
    }

    @Test
    void sign_everySha2HashAndEveryFormOfInput_verifies() throws Exception {
        SigningKey key = rig.client().createKey("k", P256);
        byte[] large = new byte[5 << 20];
        byte[] awkward = "1544168309783".getBytes();
        for (Hash hash : List.of(Hash.SHA256, Hash.SHA384, Hash.SHA512)) {
            String algorithm = hash.name().replace("-", "") + "withECDSA";
            for (SignatureValue signature : List.of(
                    key.sign(awkward, hash),
                    key.sendingMessages().sign(awkward, hash),
                    key.signDigest(hash.newDigest().digest(awkward)),
                    key.signDigestAsync(hash.newDigest().digest(awkward)).get())) {
                assertTrue(Independent.jdkVerifies(algorithm, key.publicKey(), awkward, signature.encoded()));
            }
        }
        Independent.assertSigned(Curve.P256, key.publicKey(), large, key.sign(new ByteArrayInputStream(large)));
        assertSigns(key.derive("m/0").derive("7"));
        assertEquals(
                key.derive("m/0/7").publicKey(), key.derive("m/0").derive("7").publicKey());
        Expect.error(ErrorCode.BAD_INPUT, () -> key.signDigest(new byte[33], Hash.SHA256), "33 bytes");
        Expect.error(ErrorCode.BAD_INPUT, () -> key.signDigest(new byte[48], Hash.SHA256), "48 bytes");
    }

    @Test
    void sign_wholeMessage_holdsAtItsLimit() {
        SigningKey key = rig.client().createKey("k", KeySpec.of(Curve.ED25519));
        byte[] largest = new byte[4 << 20];

        Independent.assertSigned(Curve.ED25519, key.publicKey(), largest, key.sign(largest));
        Independent.assertSigned(Curve.ED25519, key.publicKey(), new byte[0], key.sign(new byte[0]));
        Expect.error(ErrorCode.BAD_INPUT, () -> key.sign(new ByteArrayInputStream(new byte[(4 << 20) + 1])), "4 MiB");
        Expect.error(ErrorCode.BAD_INPUT, () -> key.signDigest(new byte[64]), "whole messages");
        Expect.error(ErrorCode.BAD_INPUT, () -> key.derive("m/0"), "No standard");
    }

    @Test
    void sign_manyThreadsAndMoreKeysThanTickets_allVerifyAndWriteNothing() throws Exception {
        List<SigningKey> keys = IntStream.range(0, 20)
                .mapToObj(i -> rig.client().createKey("k" + i, P256))
                .toList();
        Map<Path, String> before = Signing.snapshot(rig.home());

        Signing.together(Collections.nCopies(
                12, () -> keys.stream().map(Signing::assertSigns).toList()));
        List<CompletableFuture<SignatureValue>> futures =
                keys.stream().map(key -> key.signAsync(MESSAGE)).toList();

        for (int i = 0; i < keys.size(); i++) {
            Independent.assertSigned(
                    Curve.P256, keys.get(i).publicKey(), MESSAGE, futures.get(i).get());
        }
        assertEquals(before, Signing.snapshot(rig.home()));
    }

    @Test
    void home_holdsOnlyPrivateFiles() throws IOException {
        rig.client().createKey("k", P256);

        for (Path file : Signing.snapshot(rig.home()).keySet()) {
            assertEquals(
                    "rw-------",
                    PosixFilePermissions.toString(
                            Files.getPosixFilePermissions(rig.home().resolve(file))));
        }
    }

    @Test
    void sign_serverDownThenBack_failsRetryablyThenReconnects() {
        rig.client().createKey("k", P256);
        SigningKey key = rig.restartClient().key("k");
        rig.stopServer();

        assertTrue(Expect.error(ErrorCode.UNAVAILABLE, () -> key.sign(MESSAGE), "Cannot reach")
                .isRetryable());

        rig.restartServer();
        assertSigns(key);
    }

    @Test
    void sign_silentServer_endsAtTheDeadline() throws IOException {
        rig.client().createKey("k", P256);
        CountDownLatch never = new CountDownLatch(1);
        try (Interceptor wire = Interceptor.of(rig)) {
            wire.set((request, server) -> {
                never.await();
                return server.send(request);
            });
            SigningClient hasty = rig.open(rig.home(), ClientOptions.defaults().withTimeout(Duration.ofMillis(300)));

            Expect.error(ErrorCode.UNAVAILABLE, () -> hasty.key("k").sign(MESSAGE), "in time");
        } finally {
            never.countDown();
        }
    }

    @Test
    void sign_busyServer_isRetried() throws IOException {
        SigningKey key = rig.client().createKey("k", P256);
        AtomicInteger refusals = new AtomicInteger(5);
        try (Interceptor wire = Interceptor.of(rig)) {
            wire.set((request, server) -> request.hasSign() && refusals.decrementAndGet() >= 0
                    ? Response.newBuilder()
                            .setError(Error.newBuilder().setCode(Error.Code.BUSY))
                            .build()
                    : server.send(request));

            assertSigns(key);
            assertEquals(-1, refusals.get());
        }
    }

    @Test
    void enroll_usedToken_isRefusedAndStoresNothing() {
        String token = rig.admin().invite("carol");
        assertEquals("carol", rig.open(folder.resolve("first")).enroll(token).clientName());

        Expect.error(ErrorCode.REFUSED, () -> rig.open(folder.resolve("second")).enroll(token));
        assertFalse(Files.exists(folder.resolve("second")));
    }

    @Test
    void enroll_again_replacesTheTlsKeyAndKeepsTheKeys() throws IOException {
        SigningKey key = rig.client().createKey("k", P256);
        SigningKey stolen =
                rig.open(Signing.copy(rig.home(), folder.resolve("copy"))).key("k");
        assertSigns(stolen);

        rig.client().enroll(rig.admin().invite(Rig.CLIENT));

        assertSigns(key);
        Expect.error(ErrorCode.REFUSED, () -> stolen.sign(MESSAGE));
    }

    @Test
    void client_closed_refusesWork() {
        SigningKey key = rig.client().createKey("k", P256);
        rig.client().close();

        assertThrows(IllegalStateException.class, () -> key.sign(MESSAGE));
    }
}
