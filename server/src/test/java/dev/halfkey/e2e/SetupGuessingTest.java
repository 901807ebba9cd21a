package dev.halfkey.e2e;

import static dev.halfkey.e2e.Signing.MESSAGE;
import static dev.halfkey.e2e.Signing.P256;
import static dev.halfkey.e2e.Signing.assertSigns;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.ErrorCode;
import dev.halfkey.SignatureValue;
import dev.halfkey.SigningException;
import dev.halfkey.client.ClientOptions;
import dev.halfkey.client.SigningKey;
import dev.halfkey.client.internal.engine.Engine;
import dev.halfkey.client.internal.keys.HeldKey;
import dev.halfkey.client.internal.store.DurableDisk;
import dev.halfkey.client.internal.store.Home;
import dev.halfkey.internal.algorithm.SigningInput;
import dev.halfkey.internal.derive.KeyPath;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.proto.store.ServerRecord;
import dev.halfkey.proto.wire.Error;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.testing.Expect;
import dev.halfkey.testing.Independent;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server that spoils or abandons the OT setup once it has seen the client's OT responses. */
class SetupGuessingTest {
    @TempDir
    Path folder;

    private final AtomicInteger setups = new AtomicInteger();
    private final AtomicInteger step = new AtomicInteger();
    private Rig rig;
    private SigningKey key;
    private Interceptor wire;

    @BeforeEach
    void start() throws IOException {
        rig = new Rig(folder);
        key = rig.client().createKey("k", P256);
        wire = Interceptor.of(rig);
    }

    @AfterEach
    void stop() throws IOException {
        wire.close();
        rig.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"BASE_OT_CHALLENGE", "TREE_LEAVES"})
    void spoiledLastMessage_distrustsTheServer(String check) {
        atSetupMessage(3, (request, server) -> {
            Response response = server.send(request);
            return response.toBuilder()
                    .setPayload(Expect.flip(response.getPayload(), check.equals("TREE_LEAVES") ? -1 : 20))
                    .build();
        });

        Expect.error(ErrorCode.DISTRUSTED, () -> key.sign(MESSAGE), check);

        assertEquals(1, setups.get());
        assertTrue(rig.restartClient().servers().get(0).isDistrusted());
    }

    @ParameterizedTest
    @ValueSource(strings = {"NO_TICKET", "BUSY", "hang up"})
    void setupAbandonedAfterTheResponses_isTriedThreeTimesAndCountedInTheHome(String how) {
        atSetupMessage(3, (request, server) -> {
            if (how.equals("hang up")) {
                throw new IOException("dropped");
            }
            return refusal(Error.Code.valueOf(how));
        });
        SigningKey hasty = rig.open(rig.home(), ClientOptions.defaults().withTimeout(Duration.ofSeconds(15)))
                .key("k");

        assertTrue(
                assertThrows(SigningException.class, () -> hasty.sign(MESSAGE)).isRetryable());

        assertEquals(3, setups.get());
        assertEquals(3, stored().getAbandonedSetups());
        wire.set(Interceptor.Rule.HONEST);
        assertSigns(key);
        rig.client().trust("default");
        assertEquals(3, stored().getAbandonedSetups());
    }

    @Test
    void setupRefusedBeforeTheResponses_isNotCountedAndWritesNothing() throws IOException {
        Map<Path, String> before = Signing.snapshot(rig.home());
        atSetupMessage(2, (request, server) -> setups.get() < 5 ? refusal(Error.Code.BUSY) : server.send(request));

        assertSigns(key);

        assertEquals(5, setups.get());
        assertEquals(before, Signing.snapshot(rig.home()));
    }

    @Test
    void sixteenthAbandonedSetup_isWarnedOf() {
        try (Home home = home()) {
            home.servers()
                    .write(
                            "default",
                            stored().toBuilder().setAbandonedSetups(14).build());
        }
        List<String> warnings = new CopyOnWriteArrayList<>();
        Logger log = Logger.getLogger("dev.halfkey.client");
        log.setFilter(entry -> !warnings.add(entry.getLevel() + " " + entry.getMessage()));
        atSetupMessage(3, (request, server) -> setups.get() < 3 ? refusal(Error.Code.BUSY) : server.send(request));

        try {
            assertSigns(key);
        } finally {
            log.setFilter(null);
        }

        assertEquals(1, warnings.size());
        assertTrue(warnings.get(0).startsWith("WARNING Server 'default' has abandoned 16 "), warnings::toString);
    }

    @Test
    void abandonedSetup_readOnlyHome_isCountedInMemoryAndSigningGoesOn() {
        FaultyDisk readOnly = new FaultyDisk(where -> {
            throw new IOException("read-only file system");
        });
        atSetupMessage(3, (request, server) -> setups.get() < 2 ? refusal(Error.Code.BUSY) : server.send(request));
        Home home = new Home(rig.home(), Rig.PASSPHRASE.toCharArray(), readOnly, new SecureRandom());
        try (Engine engine = new Engine(home, Duration.ofMinutes(1), 2)) {
            HeldKey held = engine.key("k");
            SigningInput input = new SigningInput(null, ByteString.copyFrom(new byte[32]), null);
            SignRequest request = SignRequest.of(held.share(), input, KeyPath.ROOT);

            assertEquals(
                    64,
                    engine.signer().sign(held, request, input, engine.call()).raw().length);

            assertEquals(1, engine.servers().all().get(0).getAbandonedSetups());
        }
        assertEquals(0, stored().getAbandonedSetups());
    }

    @Test
    void abandonedSetup_homeStaysLocked_doesNotHoldUpTheSignature() {
        atSetupMessage(3, (request, server) -> setups.get() < 2 ? refusal(Error.Code.BUSY) : server.send(request));

        try (Home home = LockHolder.open(rig.home())) {
            SignatureValue signature =
                    home.locks().forHome(() -> key.signAsync(Signing.MESSAGE).join());
            Independent.assertSigned(key.curve(), key.publicKey(), Signing.MESSAGE, signature);
        }

        assertEquals(1, rig.client().servers().get(0).abandonedSetups());
    }

    /** Applies a rule to one of the client's three messages in each setup. The third holds the OT responses. */
    private void atSetupMessage(int number, Interceptor.Rule rule) {
        wire.set((request, server) -> {
            if (!request.getOpen().getSetupPayload().isEmpty()) {
                setups.incrementAndGet();
                step.set(0);
            }
            return step.incrementAndGet() == number ? rule.answer(request, server) : server.send(request);
        });
    }

    private static Response refusal(Error.Code code) {
        return Response.newBuilder().setError(Error.newBuilder().setCode(code)).build();
    }

    private ServerRecord stored() {
        try (Home home = home()) {
            return home.servers().read("default").orElseThrow();
        }
    }

    private Home home() {
        return new Home(rig.home(), Rig.PASSPHRASE.toCharArray(), new DurableDisk(), new SecureRandom());
    }
}
