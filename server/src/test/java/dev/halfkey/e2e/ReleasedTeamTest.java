package dev.halfkey.e2e;

import static dev.halfkey.e2e.Signing.MESSAGE;
import static dev.halfkey.e2e.Signing.assertSigns;
import static dev.halfkey.e2e.Team.PASSPHRASE;
import static dev.halfkey.testing.Expect.error;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.Scheme;
import dev.halfkey.cli.cometbft.StateFile;
import dev.halfkey.cli.cometbft.ValidatorId;
import dev.halfkey.client.ClientOptions;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.client.WholeKey;
import dev.halfkey.internal.Plans;
import dev.halfkey.internal.grant.IdentityFile;
import dev.halfkey.internal.grant.PlannedGrant;
import dev.halfkey.internal.recovery.RecoveryPlan;
import dev.halfkey.proto.server.ApprovalState;
import dev.halfkey.server.PolicyTrial;
import dev.halfkey.server.ServerAdmin;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.testing.Releases;
import dev.halfkey.testing.Votes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What a release stored of grants, policy, approvals, recovery, resharing and the audit log still holds. */
class ReleasedTeamTest {
    @TempDir
    Path folder;

    static List<Path> teams() throws IOException {
        return Releases.having("team").stream()
                .map(release -> release.resolve("team"))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("teams")
    void homesAndServerFolders_openWhole(Path stored) throws Exception {
        Path copy = Signing.copy(stored, folder.resolve("copy"));
        assertEquals(Set.of("approved by bob", "denied by bob"), decisions(copy.resolve("a/halfkey.db")));

        try (Team team = new Team(copy)) {
            assertWhole(stored, team);
        }
    }

    @ParameterizedTest
    @MethodSource("teams")
    void backups_restoreWhole(Path stored) throws IOException {
        for (String server : Team.SERVERS) {
            Path backup = stored.resolve(server + ".backup");
            ServerAdmin.restore(folder.resolve(server), null, backup, PASSPHRASE, Team.protection(server));
        }
        try (Team team = new Team(folder)) {
            team.clients().forEach((name, client) -> client.restore(stored.resolve(name + ".backup"), PASSPHRASE));

            assertWhole(stored, team);
        }
    }

    @ParameterizedTest
    @MethodSource("teams")
    void filesThatPeopleKeep_areRead(Path stored) throws IOException {
        assertDoesNotThrow(() -> IdentityFile.read(Files.readString(stored.resolve("ci.id"))));
        assertEquals(
                "reshared",
                Plans.read(Files.readString(stored.resolve("reshare.plan"))).name());
        assertEquals(
                2,
                PlannedGrant.read(Files.readString(stored.resolve("grant.plan")))
                        .servers()
                        .size());
        String id = RecoveryPlan.read(Files.readString(stored.resolve("recovery.plan")))
                .key()
                .id();
        assertTrue(Files.readString(stored.resolve("alice.recovery")).contains(id));

        ReleasedFormatsTest.halfkeyServer(
                folder,
                "recover",
                "escrowed",
                "--client-backup=" + stored.resolve("alice.backup"),
                "--recovery-key=" + stored.resolve("alice.recovery"),
                "--out=" + folder.resolve("whole.pem"));
        try (WholeKey whole = WholeKey.read(Files.readAllBytes(folder.resolve("whole.pem")), null, PASSPHRASE::clone)) {
            assertEquals(Curve.P256, whole.curve());
        }
    }

    private void assertWhole(Path stored, Team team) throws IOException {
        for (String server : Team.SERVERS) {
            String address = team.start(server).address();
            team.clients().values().forEach(client -> client.changeAddress(server, address));
            ServerAdmin admin = team.admin(server);
            String checkpoint = Files.readString(stored.resolve(server + ".checkpoint"));
            admin.verifyAudit(checkpoint);
            ServerAdmin.verifyAuditExport(stored.resolve(server + ".jsonl"), checkpoint, admin.pin());
        }
        assertEquals(
                Files.readAllLines(stored.resolve("keys.txt")),
                team.alice.keys().stream()
                        .map(key -> key.name() + " " + RecordTeam.hex(key))
                        .toList());
        assertEquals("OT_CONSISTENCY", team.admin("b").bans().get(0).reason());
        assertGrants(team);
        assertPolicy(team);
        assertWatermark(stored, team.alice.key("validator"));
        assertRecovery(stored, team);
    }

    private static void assertGrants(Team team) {
        ServerAdmin admin = team.admin("a");
        assertEquals(
                Map.of("ci", "active", "bob", "waiting"),
                admin.key("alice", "shared").users());
        assertEquals(Duration.ofDays(7), admin.key("alice", "shared").deletionDelay());
        assertSigns(team.ci.key("shared"));
        assertSigns(team.bob.accept("alice/shared", team.alice.key("shared").fingerprint()));

        assertEquals(Map.of("alice", "active"), admin.key("bob", "passed-on").users());
        assertSigns(team.bob.key("passed-on"));
        error(ErrorCode.REFUSED, () -> team.ci.key("passed-on").sign(MESSAGE), "taken this grant away");

        // This refresh needs b under its new identity, which the roster lacks.
        team.alice.refresh("reshared");
        assertEquals(Scheme.DKLS23, team.alice.key("reshared").spec().scheme());
        assertSigns(team.alice.key("reshared"));
        assertSigns(team.ci.key("reshared"));
    }

    private static void assertPolicy(Team team) {
        PolicyTrial then = PolicyTrial.of("alice", "counted")
                .time(team.alice.key("counted").created());
        assertEquals("deny", team.admin("a").dryRun(then).outcome());
        error(ErrorCode.APPROVAL_PENDING, () -> team.alice.key("guarded").sign(new byte[1]));
    }

    private void assertWatermark(Path stored, SigningKey key) throws IOException {
        error(ErrorCode.REFUSED, () -> key.sign(Votes.prevote(7, 2).signBytes().toByteArray()), "something else");
        StateFile state = new StateFile(
                Files.copy(stored.resolve("validator.json"), folder.resolve("state.json")),
                new ValidatorId(Votes.CHAIN, ByteString.fromHex(RecordTeam.hex(key))));
        assertEquals(Votes.prevote(7, 1).position(), state.load(false).position());
    }

    private void assertRecovery(Path stored, Team team) throws IOException {
        assertTrue(team.alice.recovery().isInEscrow("escrowed"));
        try (SigningClient next =
                SigningClient.open(folder.resolve("next"), RecoveryRig.UNPROTECTED, ClientOptions.defaults())) {
            next.enroll(team.admin("a").invite("alice"));
            SigningKey back = next.recovery().recover("escrowed", Files.readAllBytes(stored.resolve("alice.recovery")));
            assertEquals(team.alice.key("escrowed").publicKey(), back.publicKey());
            assertSigns(back);
        }
    }

    /** The requests have expired since, so no server shows them. */
    private static Set<String> decisions(Path database) throws Exception {
        Set<String> decisions = new HashSet<>();
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + database);
                ResultSet rows = connection.createStatement().executeQuery("SELECT state FROM approvals")) {
            while (rows.next()) {
                ApprovalState state = ApprovalState.parseFrom(rows.getBytes(1));
                state.getApprovalsList().forEach(vote -> decisions.add("approved by " + vote.getApprover()));
                state.getDenialsList().forEach(vote -> decisions.add("denied by " + vote.getApprover()));
            }
        }
        return decisions;
    }
}
