package dev.halfkey.e2e;

import static dev.halfkey.e2e.Signing.MESSAGE;
import static dev.halfkey.e2e.Signing.assertSigns;
import static dev.halfkey.e2e.Team.PASSPHRASE;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.KeySpec;
import dev.halfkey.SigningException;
import dev.halfkey.cli.cometbft.SignState;
import dev.halfkey.cli.cometbft.StateFile;
import dev.halfkey.cli.cometbft.ValidatorId;
import dev.halfkey.client.KeyFormat;
import dev.halfkey.client.ReshareSpec;
import dev.halfkey.client.SigningKey;
import dev.halfkey.internal.cometbft.ConsensusMessage;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.server.ServerAdmin;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.PeerBanTable;
import dev.halfkey.server.internal.store.Store;
import dev.halfkey.shaded.commons.io.FileUtils;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.testing.Expect;
import dev.halfkey.testing.Releases;
import dev.halfkey.testing.Votes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes what {@link ReleasedTeamTest} reads. {@code bin/record-release} runs it. */
class RecordTeam {
    private static final List<String> PAIR = List.of("local", "a");
    private static final List<String> ALL = List.of("local", "a", "b");
    private static final String POLICY = """
            default: allow
            rules:
              - {name: once, keys: alice/counted, then: allow, count: {max: 1, per: 24h}}
              - {keys: alice/guarded, then: approve, approvers: [bob]}
            """;

    @TempDir
    Path folder;

    private Team team;

    @Test
    void record() throws Exception {
        try (Store store = Store.open(folder.resolve("b"), null)) {
            store.database().change(Scope.ALL, sql -> {
                // Only an entry that is over an hour old can be pruned.
                AuditTable.add(sql, AuditRow.newBuilder().setAction("peer").setMillis(1), AuditTable.DONE, "");
                PeerBanTable.ban(sql, Pin.parse("11".repeat(32)), "OT_CONSISTENCY");
            });
        }
        try (Team opened = new Team(folder)) {
            team = opened;
            enrol();
            reshare();
            replaceIdentityOfB();
            grant();
            setPolicy();
            vote();
            audit();
            save();
        }
        Signing.copy(folder, Files.createDirectories(Releases.recording()).resolve("team"));
    }

    private void enrol() {
        Team.SERVERS.forEach(team::start);
        team.admin("a").peer("b", team.admin("b").pin());
        team.admin("b").peer("a", team.admin("a").pin());
        team.clients()
                .forEach((name, client) -> Team.SERVERS.forEach(
                        server -> client.enroll(team.admin(server).invite(name), server)));
        team.alice.recovery().createKey(folder.resolve("alice.recovery"), RecoveryRig.MUST_COVER);
    }

    private void reshare() throws IOException {
        create("reshared", Signing.P256.withParties(PAIR, 2));
        String plan = team.alice.planReshare("reshared", ReshareSpec.of(ALL, 2)).text();
        team.admin("a").approvePlan(plan);
        team.alice.reshare("reshared", plan);
        Files.writeString(folder.resolve("reshare.plan"), plan);
        create("escrowed", Signing.P256.withParties(PAIR, 2));
        team.admin("a")
                .escrow("alice", "escrowed", team.alice.recovery().keyId().orElseThrow());
        team.alice.refresh("escrowed");
    }

    private void replaceIdentityOfB() throws IOException {
        String former = team.admin("b").pin();
        Path backup = folder.resolve("stolen.backup");
        team.admin("b").backup(backup, PASSPHRASE);
        team.stop("b");
        FileUtils.deleteDirectory(folder.resolve("b").toFile());
        ServerAdmin.replaceIdentity(folder.resolve("b"), null, backup, PASSPHRASE, null);
        Files.delete(backup);
        team.admin("a").replacePeer("b", team.start("b").pin(), former);
        team.clients()
                .forEach((name, client) ->
                        client.replaceServerIdentity("b", team.admin("b").invite(name)));
    }

    private void grant() throws IOException {
        Files.writeString(folder.resolve("ci.id"), team.ci.identity());
        SigningKey shared = create("shared", Signing.P256.withParties(PAIR, 2));
        team.alice.grant("shared", team.ci.identity());
        team.ci.accept("alice/shared", shared.fingerprint());
        team.alice.grant("shared", team.bob.identity());
        team.admin("a").delayDeletion("alice", "shared", Duration.ofDays(7));

        SigningKey passedOn = create("passed-on", Signing.P256.withParties(PAIR, 2));
        team.alice.grant("passed-on", team.ci.identity());
        team.ci.accept("alice/passed-on", passedOn.fingerprint());
        team.alice.grant("passed-on", team.bob.identity());
        team.bob.accept("alice/passed-on", passedOn.fingerprint());
        team.admin("a").setOwner("alice", "passed-on", "bob");
        team.bob.ungrant("passed-on", "ci");

        String plan = team.alice.planGrant("reshared", team.ci.identity()).text();
        Team.SERVERS.forEach(server -> team.admin(server).approvePlan(plan));
        team.alice.grant("reshared", team.ci.identity());
        team.ci.accept("alice/reshared", team.alice.key("reshared").fingerprint());
        Files.writeString(folder.resolve("grant.plan"), plan);
        Files.writeString(folder.resolve("recovery.plan"), team.alice.recovery().plan());
    }

    private void setPolicy() {
        team.admin("a").setPolicy(POLICY);
        assertSigns(create("counted", Signing.P256.withParties(PAIR, 2)));
        SigningKey guarded = create("guarded", Signing.P256.withParties(PAIR, 2));
        team.bob.approve(pending(guarded, MESSAGE));
        team.bob.deny(pending(guarded, new byte[0]));
    }

    private void vote() {
        SigningKey key = create("validator", KeySpec.of(Curve.ED25519).withParties(PAIR, 2));
        ConsensusMessage vote = Votes.prevote(7, 1);
        ByteString signature =
                ByteString.copyFrom(key.sign(vote.signBytes().toByteArray()).raw());
        new StateFile(folder.resolve("validator.json"), new ValidatorId(Votes.CHAIN, ByteString.fromHex(hex(key))))
                .save(new SignState(vote.position(), vote.signBytes(), signature));
    }

    private void audit() throws IOException {
        team.admin("b").pruneAudit(Instant.ofEpochMilli(2));
        for (String server : Team.SERVERS) {
            Files.writeString(
                    folder.resolve(server + ".checkpoint"),
                    team.admin(server).exportAudit(folder.resolve(server + ".jsonl")));
        }
    }

    private void save() throws IOException {
        List<String> keys = new ArrayList<>();
        team.alice.keys().forEach(key -> keys.add(key.name() + " " + hex(key)));
        Files.write(folder.resolve("keys.txt"), keys);
        team.clients().forEach((name, client) -> client.backup(folder.resolve(name + ".backup"), PASSPHRASE));
        Team.SERVERS.forEach(server -> team.admin(server).backup(folder.resolve(server + ".backup"), PASSPHRASE));
    }

    private SigningKey create(String name, KeySpec spec) {
        return team.alice.createKey(name, spec);
    }

    private static String pending(SigningKey key, byte[] message) {
        SigningException pending = Expect.error(ErrorCode.APPROVAL_PENDING, () -> key.sign(message));
        return pending.approvalId().orElseThrow();
    }

    static String hex(SigningKey key) {
        return new String(key.verifyingKey().encode(KeyFormat.HEX), US_ASCII).strip();
    }
}
