package dev.halfkey.e2e;

import static dev.halfkey.e2e.Signing.MESSAGE;
import static dev.halfkey.e2e.Signing.assertSigns;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.KeySpec;
import dev.halfkey.Scheme;
import dev.halfkey.client.ClientOptions;
import dev.halfkey.client.ServerInfo;
import dev.halfkey.client.SigningKey;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.server.AuditQuery;
import dev.halfkey.testing.Expect;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ThresholdTest {
    private static final KeySpec FROST = KeySpec.of(Curve.ED25519).withParties(List.of("s0", "s1", "s2"), 2);
    private static final KeySpec DAMGARD =
            KeySpec.of(Scheme.DAMGARD, Curve.P256).withParties(List.of("s0", "s1", "local", "s2"), 3);

    @TempDir
    Path folder;

    private Cluster cluster;
    private final CountDownLatch end = new CountDownLatch(1);

    @BeforeEach
    void start() throws IOException {
        cluster = new Cluster(folder, 3);
    }

    @AfterEach
    void stop() throws IOException {
        end.countDown();
        cluster.close();
    }

    @Test
    void oneServerDown_signs_andWithTwoNamesThem() {
        List<SigningKey> keys = List.of(create("f", FROST), create("d", DAMGARD));
        cluster.client().refresh("f");
        cluster.client().refresh("d");
        assertEquals(List.of("local", "s0", "s1", "s2"), keys.get(1).spec().parties());
        assertEquals(2, keys.get(1).sharesToRecover());
        for (int down = 0; down < 3; down++) {
            cluster.rig(down).stopServer();
            keys.forEach(Signing::assertSigns);
            cluster.rig(down).restartServer();
        }
        assertSigns(keys.get(1).derive("m/3"));
        cluster.rig(0).stopServer();
        cluster.rig(2).stopServer();

        // A client that has reached these servers would wait for them until its deadline.
        for (SigningKey key : cluster.rig(1).open(cluster.home()).keys()) {
            Expect.error(ErrorCode.UNAVAILABLE, () -> key.sign(MESSAGE), "'s0'", "'s2'");
        }
    }

    @Test
    void serverThatRefuses_isLeftOut_andKeepsItsOwnLog() {
        SigningKey key = create("k", FROST);
        cluster.rig(0).admin().disable(Rig.CLIENT, "k");

        assertSigns(key);

        for (int i = 0; i < 3; i++) {
            assertEquals(
                    i == 0 ? 0 : 1,
                    cluster.rig(i)
                            .admin()
                            .audit(AuditQuery.all().outcome("signed"))
                            .size());
        }
        cluster.rig(1).admin().disable(Rig.CLIENT, "k");
        Expect.error(ErrorCode.REFUSED, () -> key.sign(MESSAGE), "disabled");
    }

    @Test
    void serverThatFallsSilent_beforeOrDuringARun_isLeftOut() {
        create("k", DAMGARD);
        SigningKey key = cluster.rig(0)
                .open(cluster.home(), ClientOptions.defaults().withTimeout(Duration.ofSeconds(6)))
                .key("k");
        onFirstSigner(request -> request.hasNext(), (request, server) -> {
            end.await();
            return server.send(request);
        });
        assertSigns(key);

        for (int i = 0; i < 3; i++) {
            cluster.wire(i).set(Interceptor.Rule.HONEST);
        }
        cluster.wire(0).set((request, server) -> {
            end.await();
            return server.send(request);
        });
        assertSigns(cluster.client().key("k"));
    }

    @Test
    void badFrostShare_namesAndDistrustsItsSender_andOthersSign() {
        SigningKey key = create("k", FROST);
        AtomicInteger cheater = onFirstSigner(request -> request.hasSign(), ThresholdTest::alterAnswer);

        assertSigns(key);

        assertEquals(
                List.of("s" + cheater.get()),
                cluster.client().servers().stream()
                        .filter(ServerInfo::isDistrusted)
                        .map(ServerInfo::name)
                        .toList());
    }

    @Test
    void badDamgardShare_isOutvotedByTryingOtherSigners() {
        SigningKey key = create("k", DAMGARD);
        AtomicInteger cheater = onFirstSigner(request -> request.hasNext(), ThresholdTest::alterAnswer);

        assertSigns(key);
        assertTrue(cheater.get() >= 0);
    }

    @Test
    void impossibleSettingsAndUnpinnedPeers_areRefusedWithTheReason() {
        List<String> three = List.of("local", "s0", "s1");

        Expect.error(ErrorCode.BAD_INPUT, () -> create("k", DAMGARD.withParties(three, 2)));
        Expect.error(ErrorCode.BAD_INPUT, () -> create("k", FROST.withParties(three, 4)), "2 to 3");
        Expect.error(ErrorCode.BAD_INPUT, () -> create("k", FROST.withParties(List.of("s0", "s0"), 2)), "twice");
        Expect.error(ErrorCode.BAD_INPUT, () -> create("k", Signing.P256.withParties(three, 2)));
        Expect.error(ErrorCode.BAD_INPUT, () -> create("k", Signing.P256), "several servers");
        Expect.error(
                ErrorCode.BAD_INPUT,
                () -> create("k", KeySpec.of(Scheme.FROST, Curve.P256).withParties(three, 2)),
                "does not sign on");
        Expect.error(ErrorCode.NOT_FOUND, () -> create("k", FROST.withParties(List.of("s0", "s9"), 2)), "'s9'");
        try (Rig stranger = new Rig(folder.resolve("stranger"))) {
            cluster.client().enroll(stranger.admin().invite(Rig.CLIENT), "stranger");

            Expect.error(ErrorCode.REFUSED, () -> create("k", FROST.withParties(List.of("s0", "stranger"), 2)), "peer");
        }
        assertEquals(List.of(), cluster.client().keys());
    }

    private SigningKey create(String name, KeySpec spec) {
        return cluster.client().createKey(name, spec);
    }

    /** Which servers sign is a race, so the first to get a matching request is made the faulty one. */
    private AtomicInteger onFirstSigner(Predicate<Request> matches, Interceptor.Rule fault) {
        AtomicInteger faulty = new AtomicInteger(-1);
        for (int i = 0; i < cluster.size(); i++) {
            int index = i;
            cluster.wire(i).set((request, server) -> {
                boolean chosen = matches.test(request) && (faulty.compareAndSet(-1, index) || faulty.get() == index);
                return chosen ? fault.answer(request, server) : server.send(request);
            });
        }
        return faulty;
    }

    private static Response alterAnswer(Request request, Interceptor.Upstream server) throws IOException {
        Response response = server.send(request);
        return response.toBuilder()
                .setPayload(Expect.flip(response.getPayload(), -1))
                .build();
    }
}
