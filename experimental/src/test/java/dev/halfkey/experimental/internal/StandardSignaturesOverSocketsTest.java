package dev.halfkey.experimental.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.ErrorCode;
import dev.halfkey.KeySpec;
import dev.halfkey.Traffic;
import dev.halfkey.cli.testing.Cli;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.e2e.Interceptor;
import dev.halfkey.experimental.testing.Deployment;
import dev.halfkey.proto.wire.Error;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.server.AuditEntry;
import dev.halfkey.server.ServerAdmin;
import dev.halfkey.server.SigningPolicy;
import dev.halfkey.testing.Expect;
import dev.halfkey.testing.Independent;
import dev.halfkey.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The experimental schemes that make ECDSA and Ed25519 signatures, with the stock client, command and servers. */
@Tag("heavy")
class StandardSignaturesOverSocketsTest {
    private static final byte[] MESSAGE = "pay 5 to Carol".getBytes(UTF_8);
    private static final char[] PASSPHRASE = "a long passphrase".toCharArray();

    @TempDir
    static Path folder;

    private static Deployment deployment;
    private static SigningClient client;
    private static Cli cli;

    /** Each key has the name of its scheme. */
    @BeforeAll
    static void createKeys() throws IOException {
        deployment = new Deployment(folder, 3);
        client = deployment.client();
        cli = deployment.cli();
        Files.write(folder.resolve("message"), MESSAGE);
        cli.run("keygen castagnos --scheme castagnos --parties local,s0").ok();
        cli.run("keygen arctic --scheme arctic --curve Ed25519 --parties local,s0,s1,s2 --signers 3")
                .ok();
    }

    @AfterEach
    void allowAll() {
        deployment.policy(request -> SigningPolicy.Decision.allow());
    }

    @AfterAll
    static void stop() {
        deployment.close();
    }

    @ParameterizedTest
    @CsvSource({
        "castagnos, dgst -sha256 -verify key.pem -signature signature message",
        "arctic, pkeyutl -verify -pubin -inkey key.pem -rawin -in message -sigfile signature"
    })
    void whatTheCommandSigns_openSslVerifies(String name, String verify) throws Exception {
        cli.write("key.pem", cli.run("pubkey " + name).ok() + "\n");
        Files.deleteIfExists(folder.resolve("signature"));

        cli.run("sign " + name + " ./message --out ./signature").ok();

        Programs.run(folder, "openssl " + verify).succeeded();
    }

    @ParameterizedTest
    @ValueSource(strings = {"castagnos", "arctic"})
    void policy_decides_andTheAuditLogHasBothOutcomes(String name) {
        int before = audit(name).size();
        assertSigns(client.key(name));
        deployment.policy(request -> request.scheme().name().equals(name)
                ? SigningPolicy.Decision.refuse("not today")
                : SigningPolicy.Decision.allow());

        Expect.error(ErrorCode.REFUSED, () -> client.key(name).sign(MESSAGE), "not today");

        assertTrue(audit(name).size() > before);
        assertTrue(audit(name).containsAll(List.of("signed", "refused")), audit(name)::toString);
    }

    @ParameterizedTest
    @ValueSource(strings = {"castagnos", "arctic"})
    void aBackup_signsUntilARefresh(String name) {
        Path file = folder.resolve(name + ".backup");
        client.backup(file, PASSPHRASE);
        try (SigningClient restored = SigningClient.open(folder.resolve(name + " restored"), PASSPHRASE)) {
            restored.restore(file, PASSPHRASE);
            assertSigns(restored.key(name));

            client.refresh(name);

            assertSigns(client.key(name));
            Expect.error(ErrorCode.STALE_SHARE, () -> restored.key(name).sign(MESSAGE));
        }
    }

    @Test
    void castagnos_onAWarmConnection_takesAtMost2300Bytes() {
        SigningKey key = client.key("castagnos");
        key.sign(MESSAGE);

        Traffic traffic = key.sign(MESSAGE).traffic();

        assertTrue(traffic.bytesSent() + traffic.bytesReceived() <= 2300, traffic::toString);
        assertEquals(2, traffic.roundTrips());
    }

    @Test
    void arctic_whicheverServerIsLeftOut_givesTheSameSignature() {
        SigningKey key = client.key("arctic");
        byte[] usual = key.sign(MESSAGE).raw();
        for (int server = 0; server < 3; server++) {
            ServerAdmin admin = deployment.server(server).admin();
            admin.disable(Deployment.CLIENT, "arctic");

            assertArrayEquals(usual, key.sign(MESSAGE).raw());
            admin.enable(Deployment.CLIENT, "arctic");
        }
    }

    @Test
    void arctic_serverThatRefuses_announcesNoNonce(@TempDir Path own) throws IOException {
        try (Deployment two = new Deployment(own, 2);
                Interceptor wire = two.intercept(0)) {
            two.restartWithoutPolicy(0);
            KeySpec spec = client.key("arctic").spec().withParties(List.of("local", "s0", "s1"), 3);
            SigningKey key = two.client().createKey("k", spec);
            List<Error.Code> answers = new CopyOnWriteArrayList<>();
            wire.set((request, server) -> {
                Response answer = server.send(request);
                if (request.hasSign()) {
                    answers.add(answer.getError().getCode());
                }
                return answer;
            });
            two.server(0).admin().limit(Deployment.CLIENT, "k", 0);

            Expect.error(ErrorCode.REFUSED, () -> key.sign(MESSAGE), "hourly limit");

            assertEquals(List.of(Error.Code.REFUSED), answers);
        }
    }

    private static List<String> audit(String name) {
        return IntStream.range(0, 3)
                .mapToObj(deployment::server)
                .flatMap(server -> server.admin().audit().stream())
                .filter(entry -> entry.key().equals(name))
                .map(AuditEntry::outcome)
                .toList();
    }

    private static void assertSigns(SigningKey key) {
        Independent.assertSigned(key.curve(), key.publicKey(), MESSAGE, key.sign(MESSAGE));
    }
}
