package dev.halfkey.e2e;

import static dev.halfkey.internal.cometbft.Position.PRECOMMIT;
import static dev.halfkey.internal.cometbft.Position.PREVOTE;
import static dev.halfkey.internal.cometbft.Position.PROPOSAL;
import static dev.halfkey.testing.Votes.CHAIN;
import static dev.halfkey.testing.Votes.LATER;
import static dev.halfkey.testing.Votes.message;
import static dev.halfkey.testing.Votes.onChain;
import static dev.halfkey.testing.Votes.prevote;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.KeySpec;
import dev.halfkey.SigningException;
import dev.halfkey.client.ClientOptions;
import dev.halfkey.client.ResharePlan;
import dev.halfkey.client.ReshareSpec;
import dev.halfkey.client.SigningBatch;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.internal.cometbft.ConsensusMessage;
import dev.halfkey.internal.cometbft.VoteExtension;
import dev.halfkey.internal.cometbft.Watermarks;
import dev.halfkey.proto.wire.Error;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.server.ServerAdmin;
import dev.halfkey.server.internal.cli.Main;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.testing.Expect;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** The servers' own refusal to sign twice. These votes come through the ordinary API, with no state on the client. */
class WatermarksTest {
    private static final KeySpec ED25519 = KeySpec.of(Curve.ED25519);
    private static final KeySpec ONE_SERVER = ED25519.withParties(List.of(KeySpec.LOCAL, "s0"), 2);
    private static final KeySpec TWO_OF_THREE = ED25519.withParties(List.of("s0", "s1", "s2"), 2);
    private static final String RIVAL = "signed something else for height";
    private static final String PAST = "which is past height";

    @TempDir
    static Path folder;

    private static Cluster cluster;
    private static SigningClient client;

    @BeforeAll
    static void start() throws IOException {
        cluster = new Cluster(folder, 4);
        client = cluster.client();
    }

    @AfterAll
    static void stop() throws IOException {
        cluster.close();
    }

    @Test
    void server_signsOnlyHigherOrTheSameAgain() {
        SigningKey key = client.createKey("order", ONE_SERVER);
        signs(key, message(5, 1, PROPOSAL, 1));
        refused(key, message(5, 1, PROPOSAL, 2), RIVAL);
        signs(key, message(5, 1, PREVOTE, 1));
        signs(key, message(5, 1, PREVOTE, 1));

        refused(key, message(5, 1, PREVOTE, 2), RIVAL);
        refused(key, message(5, 1, PREVOTE, 0), RIVAL);
        refused(key, message(5, 1, PREVOTE, 1).withTime(LATER), RIVAL);
        refused(key, message(5, 1, PROPOSAL, 1), PAST);
        refused(key, message(5, 0, PRECOMMIT, 1), PAST);
        refused(key, message(4, 7, PRECOMMIT, 1), PAST);
        Expect.error(ErrorCode.REFUSED, () -> key.sign(extension(5, 0, "")), PAST);

        key.sign(extension(5, 1, "one"));
        key.sign(extension(5, 1, "another"));
        Signing.assertSigns(key);
        signs(key, onChain("other", prevote(1, 1)));
        assertEquals(
                Map.of("test-chain", "height 5, round 1, prevote", "other", "height 1, round 0, prevote"),
                watermarks(0, "order"));
    }

    @Test
    void batch_getsNoSecondSignatureForAStep() {
        SigningKey key = client.createKey("batch", TWO_OF_THREE);
        SigningBatch batch = new SigningBatch();
        for (ConsensusMessage vote : List.of(prevote(1, 1), prevote(1, 2), prevote(2, 1), prevote(1, 3))) {
            batch.add(key, vote.signBytes().toByteArray());
        }

        assertEquals(
                List.of(true, false, true, false),
                batch.sign().stream().map(result -> result.failure().isEmpty()).toList());
        refused(key, prevote(2, 2), RIVAL);
    }

    @Test
    void ecdsaKey_hasNoWatermarks() {
        SigningKey key = client.createKey("ecdsa", Signing.P256.withParties(ONE_SERVER.parties(), 2))
                .sendingMessages();

        signs(key, prevote(2, 1));
        signs(key, prevote(2, 2));

        assertEquals(Map.of(), watermarks(0, "ecdsa"));
    }

    @Test
    void anyTwoOfThree_refuseWhatAnotherTwoSigned_alsoAfterARefresh() {
        SigningKey key = client.createKey("pairs", TWO_OF_THREE);
        for (int absent = 0; absent < 3; absent++) {
            long height = absent + 1;
            without(absent, "pairs", () -> signs(key, prevote(height, 1)));
            client.refresh("pairs");
            for (int other = 0; other < 3; other++) {
                without(other, "pairs", () -> refused(key, prevote(height, 2), RIVAL));
            }
        }
    }

    @Test
    void chains_areLimited_untilTheOperatorForgetsOne() {
        SigningKey key = client.createKey("chains", ONE_SERVER);
        for (int i = 0; i < Watermarks.MAX_CHAINS; i++) {
            signs(key, onChain("chain-" + i, prevote(9, 1)));
        }
        refused(key, prevote(1, 1), "limit of 16 chains");
        signs(key, onChain("chain-0", prevote(10, 1)));

        assertTrue(server("keys").contains("chain-0 at height 10, round 0, prevote"));
        server("forget-chain alice/chains chain-0");

        signs(key, onChain("chain-0", prevote(1, 1)));
        refused(key, onChain("chain-1", prevote(1, 1)), PAST);
        Expect.error(ErrorCode.NOT_FOUND, () -> admin(0).forgetChain(Rig.CLIENT, "chains", "x"), "no watermark");
    }

    @Test
    void resharing_givesNewServersTheHighestOfTheDealers() {
        SigningKey old = client.createKey("moved", TWO_OF_THREE);
        without(2, "moved", () -> signs(old, prevote(6, 1)));
        without(0, "moved", () -> signs(old, prevote(7, 1)));
        ResharePlan plan = client.planReshare("moved", ReshareSpec.of(List.of("s0", "s3"), 2));
        plan.approvers().forEach(name -> admin(name.charAt(1) - '0').approvePlan(plan.text()));

        client.reshare("moved", plan.text());

        SigningKey key = client.key("moved");
        assertEquals(Map.of("test-chain", "height 7, round 0, prevote"), watermarks(3, "moved"));
        assertEquals(watermarks(3, "moved"), watermarks(0, "moved"));
        refused(key, prevote(7, 2), RIVAL);
        signs(key, prevote(7, 1));
        signs(key, prevote(8, 1));
    }

    @Test
    void resharing_pausesEveryUser_untilItsOwnerRefreshes_alsoUnderANewOwner() {
        SigningKey owned = client.createKey("paused", ONE_SERVER);
        SigningClient ci = cluster.rig(0).enrol("ci");
        admin(0).approvePlan(client.planGrant("paused", ci.identity()).text());
        client.grant("paused", ci.identity());
        SigningKey granted = ci.accept("alice/paused", owned.fingerprint());
        signs(granted, prevote(1, 1));
        String plan = client.planReshare("paused", ReshareSpec.of(List.of("local", "s1"), 2))
                .text();
        admin(0).approvePlan(plan);
        Error.Builder refusal = Error.newBuilder().setCode(Error.Code.REFUSED);
        cluster.wire(1)
                .set((request, server) -> request.hasNext()
                        ? Response.newBuilder().setError(refusal).build()
                        : server.send(request));
        assertThrows(SigningException.class, () -> client.reshare("paused", plan));
        cluster.wire(1).set(Interceptor.Rule.HONEST);
        ClientOptions hasty = ClientOptions.defaults().withTimeout(Duration.ofSeconds(1));
        SigningKey voter = cluster.rig(0).open(folder.resolve("s0/ci"), hasty).key("paused");
        Executable vote = () -> signs(voter, prevote(2, 1));

        Expect.error(ErrorCode.BUSY, vote, "is being reshared");
        admin(0).setOwner(Rig.CLIENT, "paused", "ci");
        Expect.error(ErrorCode.BUSY, vote, "is being reshared");

        ci.refresh("paused");
        signs(granted, prevote(2, 1));
        signs(owned, prevote(3, 1));
    }

    @Test
    void watermark_survivesARestartAndARestore_andAnEditStopsTheKey(@TempDir Path own) {
        try (Rig rig = new Rig(own)) {
            SigningKey key = rig.client().createKey("v", ED25519);
            signs(key, prevote(1, 1));
            Path backup = own.resolve("backup");
            rig.admin().backup(backup, Rig.PASSPHRASE.toCharArray());
            signs(key, prevote(2, 1));

            rig.stopServer();
            ServerAdmin.restore(rig.serverDir(), null, backup, Rig.PASSPHRASE.toCharArray());
            rig.restartServer();
            refused(key, prevote(2, 2), RIVAL);

            rig.admin().forgetChain(Rig.CLIENT, "v", "test-chain");
            ServerAdmin.restore(rig.serverDir(), null, backup, Rig.PASSPHRASE.toCharArray());
            refused(key, prevote(1, 2), RIVAL);

            Backend.execute(rig.serverDir(), null, "UPDATE keys SET watermarks = NULL");
            refused(key, prevote(1, 2), "the key v");
        }
    }

    @Test
    @Tag("heavy")
    void rivalVotes_atOnceOnTwoNodes_giveOneSignature(@TempDir Path own) throws Exception {
        String url = Backend.POSTGRES.create();
        try (Rig first = new Rig(own.resolve("a"), server -> server.database(url))) {
            SigningKey key = first.client().createKey("v", ED25519);
            Path copy = Files.createDirectories(own.resolve("b"));
            Signing.copy(first.serverDir(), copy.resolve("server"));
            Signing.copy(first.home(), copy.resolve("home"));
            try (Rig second = new Rig(copy, server -> server.database(url))) {
                SigningClient other = second.open(copy.resolve("home"));
                other.changeAddress(
                        other.servers().get(0).name(), second.server().address());
                List<SigningKey> keys = List.of(key, other.key("v"));
                for (int height = 1; height <= 10; height++) {
                    List<Callable<Boolean>> rivals = new ArrayList<>();
                    for (int block = 0; block < 4; block++) {
                        rivals.add(attempt(keys.get(block % 2), prevote(height, block)));
                    }
                    assertEquals(
                            1,
                            Signing.together(rivals).stream()
                                    .filter(signed -> signed)
                                    .count());
                }
                first.admin().verifyAudit();
            }
        }
    }

    private static Callable<Boolean> attempt(SigningKey key, ConsensusMessage vote) {
        return () -> {
            try {
                signs(key, vote);
                return true;
            } catch (SigningException e) {
                assertTrue(e.getMessage().contains(RIVAL), e::getMessage);
                return false;
            }
        };
    }

    private static void without(int server, String key, Runnable work) {
        admin(server).disable(Rig.CLIENT, key);
        work.run();
        admin(server).enable(Rig.CLIENT, key);
    }

    private static void signs(SigningKey key, ConsensusMessage message) {
        byte[] bytes = message.signBytes().toByteArray();
        assertTrue(key.verifyingKey().verify(bytes, key.sign(bytes).encoded()));
    }

    private static void refused(SigningKey key, ConsensusMessage message, String words) {
        Expect.error(ErrorCode.REFUSED, () -> key.sign(message.signBytes().toByteArray()), words);
    }

    private static byte[] extension(long height, int round, String data) {
        return new VoteExtension(CHAIN, height, round, ByteString.copyFromUtf8(data))
                .signBytes()
                .toByteArray();
    }

    private static Map<String, String> watermarks(int server, String key) {
        return admin(server).key(Rig.CLIENT, key).watermarks();
    }

    private static String server(String line) {
        StringWriter output = new StringWriter();
        PrintWriter writer = new PrintWriter(output, true);
        Map<String, String> environment =
                Map.of("HALFKEY_DIR", cluster.rig(0).serverDir().toString());
        assertEquals(0, Main.execute(line.split(" "), environment, writer, writer), output::toString);
        return output.toString();
    }

    private static ServerAdmin admin(int server) {
        return cluster.rig(server).admin();
    }
}
