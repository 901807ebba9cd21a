package dev.halfkey.experimental.internal.damgard;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.KeySpec;
import dev.halfkey.Scheme;
import dev.halfkey.SignatureValue;
import dev.halfkey.client.KeyFormat;
import dev.halfkey.client.ServerInfo;
import dev.halfkey.client.SigningKey;
import dev.halfkey.e2e.Interceptor;
import dev.halfkey.experimental.testing.Deployment;
import dev.halfkey.proto.wire.Error;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.server.ServerAdmin;
import dev.halfkey.server.SigningPolicy;
import dev.halfkey.testing.Expect;
import dev.halfkey.testing.Independent;
import dev.halfkey.testing.Programs;
import dev.halfkey.testing.Tampering;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Four stock servers, of which s0 is behind an interceptor. */
@Tag("heavy")
class PresignaturesOverSocketsTest {
    private static final byte[] MESSAGE = {'p', 'a', 'y'};
    private static final List<String> FOUR = List.of("s0", "s1", "s2", "s3");

    @TempDir
    Path folder;

    private Deployment deployment;
    private Interceptor first;

    @BeforeEach
    void start() throws IOException {
        deployment = new Deployment(folder, 4);
        first = deployment.intercept(0);
    }

    @AfterEach
    void stop() throws IOException {
        first.close();
        deployment.close();
    }

    @Test
    void presignatures_areOptIn_takeTwoTrips_andMeetPolicyAuditAndRefresh() throws Exception {
        SigningKey key = create(List.of("local", "s1", "s2"));
        assertSigns(key);
        assertEquals(4, assertSigns(key).traffic().roundTrips());
        assertEquals(0, key.presignatures());

        key.presign(5);
        SignatureValue signature = assertSigns(key);

        assertEquals(2, signature.traffic().roundTrips());
        assertEquals(4, key.presignatures());
        Files.write(folder.resolve("message"), MESSAGE);
        Files.write(folder.resolve("signature"), signature.encoded());
        Files.write(folder.resolve("key.pem"), key.verifyingKey().encode(KeyFormat.PEM));
        Programs.run(folder, "openssl dgst -sha256 -verify key.pem -signature signature message")
                .succeeded();
        assertEquals(3, signed(1));

        deployment.policy(request -> SigningPolicy.Decision.refuse("not today"));
        Expect.error(ErrorCode.REFUSED, () -> key.sign(MESSAGE), "not today");
        assertEquals(3, key.presignatures());

        deployment.policy(request -> SigningPolicy.Decision.allow());
        deployment.client().refresh("key");
        assertEquals(0, key.presignatures());
        assertSigns(key);
    }

    @Test
    void aServerWithoutTheSwitch_refusesToPresign_andStillSigns() {
        SigningKey key = create(List.of("local", "s1", "s2"));
        deployment.restart(2, settings -> settings);

        Expect.error(ErrorCode.REFUSED, () -> key.presign(1), "--experimental");

        assertSigns(key);
    }

    @Test
    void aServerThatLies_isDistrusted_andTheSameRunGivesTheSignature() {
        SigningKey key = create(FOUR);
        key.presign(2);
        first.set((request, server) -> {
            Response answer = server.send(request);
            return request.hasNext()
                    ? answer.toBuilder()
                            .setPayload(Tampering.flip(answer.getPayload(), 31))
                            .build()
                    : answer;
        });

        assertEquals(2, assertSigns(key).traffic().roundTrips());

        assertEquals(
                List.of("s0"),
                deployment.client().servers().stream()
                        .filter(ServerInfo::isDistrusted)
                        .map(ServerInfo::name)
                        .toList());
        assertEquals(2, assertSigns(key).traffic().roundTrips());
    }

    @Test
    void aServerThatStaysSilent_stopsNeitherThisSignatureNorTheNext() {
        SigningKey key = create(FOUR);
        key.presign(2);
        CountDownLatch over = new CountDownLatch(1);
        first.set((request, server) -> {
            over.await();
            throw new IOException("The test is over.");
        });
        try {
            assertEquals(2, assertSigns(key).traffic().roundTrips());
            assertEquals(1, key.presignatures());
            assertEquals(2, assertSigns(key).traffic().roundTrips());
            assertEquals(0, signed(0));
        } finally {
            over.countDown();
        }
    }

    @Test
    void oneServerThatRefuses_isOutvoted_andTwoAreNot() {
        SigningKey key = create(List.of("local", "s1", "s2", "s3"));
        key.presign(2);

        deployment.server(1).admin().disable(Deployment.CLIENT, "key");
        assertEquals(2, assertSigns(key).traffic().roundTrips());

        deployment.server(2).admin().disable(Deployment.CLIENT, "key");
        Expect.error(ErrorCode.REFUSED, () -> key.sign(MESSAGE), "Too few servers");
        assertEquals(1, signed(3));
    }

    @Test
    void aServerThatRefuses_castsNoVote() {
        deployment.restartWithoutPolicy(0);
        SigningKey key = create(FOUR);
        ServerAdmin admin = deployment.server(0).admin();
        List<Error.Code> answers = new CopyOnWriteArrayList<>();
        first.set((request, server) -> {
            Response answer = server.send(request);
            if (request.hasSign()) {
                answers.add(answer.getError().getCode());
            }
            return answer;
        });
        key.presign(1);
        admin.limit(Deployment.CLIENT, "key", 0);
        assertSigns(key);

        admin.removeLimit(Deployment.CLIENT, "key");
        key.presign(1);
        admin.revoke(Deployment.CLIENT);
        assertSigns(key);

        assertEquals(List.of(Error.Code.REFUSED, Error.Code.REFUSED), answers);
    }

    private SigningKey create(List<String> parties) {
        return deployment
                .client()
                .createKey("key", KeySpec.of(Scheme.DAMGARD, Curve.P256).withParties(parties, 3));
    }

    private long signed(int server) {
        return deployment.server(server).admin().audit().stream()
                .filter(entry -> entry.outcome().equals("signed"))
                .count();
    }

    private static SignatureValue assertSigns(SigningKey key) {
        SignatureValue signature = key.sign(MESSAGE);
        Independent.assertSigned(key.curve(), key.publicKey(), MESSAGE, signature);
        return signature;
    }
}
