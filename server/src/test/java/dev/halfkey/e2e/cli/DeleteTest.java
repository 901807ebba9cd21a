package dev.halfkey.e2e.cli;

import static dev.halfkey.e2e.Signing.assertSigns;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.KeySpec;
import dev.halfkey.cli.testing.Cli;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.e2e.Cluster;
import dev.halfkey.e2e.Interceptor.Rule;
import dev.halfkey.e2e.Rig;
import dev.halfkey.testing.Expect;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Deleting a key that needs both of its servers, so that one erased share ends it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class DeleteTest {
    private static final KeySpec ALL_THREE = KeySpec.of(Curve.ED25519).withParties(List.of("local", "s0", "s1"), 3);

    private static final Rule DOWN = (request, server) -> {
        throw new IOException("down");
    };

    private Cluster cluster;
    private SigningClient client;
    private Cli cli;

    @BeforeAll
    void start(@TempDir Path folder) throws IOException {
        cluster = new Cluster(folder, 2);
        client = cluster.client();
        cli = Cli.fresh(folder);
    }

    @AfterEach
    void reconnect() {
        cluster.wire(0).set(Rule.HONEST);
        cluster.wire(1).set(Rule.HONEST);
    }

    @AfterAll
    void stop() throws IOException {
        cluster.close();
    }

    @Test
    void delete_oneServerDown_erasesNothing() {
        SigningKey key = client.createKey("down", ALL_THREE);
        cluster.wire(1).set(DOWN);

        Cli.Result result = cli.run("delete down --yes");

        reconnect();
        assertSigns(key);
        result.failed(3, "'s1'", "Nothing was erased", "--skip-server");
        assertTrue(cli.run("show down --json").ok().contains("\"state\":\"active\""));
    }

    @Test
    void delete_disabledOnOneServer_erasesNothing() {
        SigningKey key = client.createKey("disabled", ALL_THREE);
        cluster.rig(1).admin().disable(Rig.CLIENT, "disabled");

        Expect.error(ErrorCode.REFUSED, () -> client.delete("disabled"), "'s1'", "disabled");

        cluster.rig(1).admin().enable(Rig.CLIENT, "disabled");
        assertSigns(key);
    }

    @Test
    void delete_cutShort_showsAsSuchAndCanBeFinished() {
        client.createKey("cut", ALL_THREE);
        dropDeletes(1);

        cli.run("delete cut --yes").failed(3, "'s1'", "unfinished");

        assertTrue(cli.run("list").ok().lines().anyMatch(line -> line.matches("cut .* deleting")));
        assertTrue(cli.run("show cut").ok().contains("halfkey delete cut --yes"));
        Expect.error(ErrorCode.ALREADY_EXISTS, () -> client.createKey("cut", ALL_THREE), "unfinished");
        reconnect();
        client.delete("cut");
        assertFalse(holds(0, "cut") || holds(1, "cut"));
        Expect.error(ErrorCode.NOT_FOUND, () -> client.key("cut"));
    }

    @Test
    void refresh_afterADeleteThatErasedNothing_callsItOff() {
        SigningKey key = client.createKey("spared", ALL_THREE);
        dropDeletes(0);
        dropDeletes(1);
        cli.run("delete spared --yes").failed(3, "unfinished");
        reconnect();

        client.refresh("spared");

        assertTrue(cli.run("show spared --json").ok().contains("\"state\":\"active\""));
        assertSigns(key);
    }

    @Test
    void delete_skippingAServerThatIsGone_erasesTheRest() {
        client.createKey("gone", ALL_THREE);
        cluster.wire(1).set(DOWN);

        cli.run("delete gone --yes --skip-server s7").failed(2, "'s7'", "s0, s1");
        assertTrue(holds(0, "gone"));
        Cli.Result result = cli.run("delete gone --yes --skip-server s1");

        result.ok();
        assertTrue(result.errors().contains("'s1' was skipped"), result.errors());
        assertFalse(holds(0, "gone"));
        assertTrue(holds(1, "gone"));
        Expect.error(ErrorCode.NOT_FOUND, () -> client.key("gone"));
    }

    @Test
    void delete_unfinishedCreationOnAServerThatIsGone_canSkipIt() {
        cluster.wire(1).set((request, server) -> (request.hasCommit() ? DOWN : Rule.HONEST).answer(request, server));
        cli.run("keygen half --curve Ed25519 --parties local,s0,s1 --signers 3").failed(3);
        cluster.wire(1).set(DOWN);
        assertTrue(holds(0, "half"));

        cli.run("delete half --yes --skip-server s1").ok();

        assertFalse(holds(0, "half"));
        Expect.error(ErrorCode.NOT_FOUND, () -> client.key("half"));
    }

    private void dropDeletes(int index) {
        cluster.wire(index)
                .set((request, server) -> (request.hasDelete() ? DOWN : Rule.HONEST).answer(request, server));
    }

    private boolean holds(int server, String name) {
        return cluster.rig(server).admin().keys().stream()
                .anyMatch(key -> key.name().equals(name));
    }
}
