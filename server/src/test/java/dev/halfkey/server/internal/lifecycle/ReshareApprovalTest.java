package dev.halfkey.server.internal.lifecycle;

import static dev.halfkey.server.testing.Peer.ok;
import static dev.halfkey.server.testing.Peer.refused;
import static dev.halfkey.server.testing.ReshareRig.KEY;
import static dev.halfkey.server.testing.ReshareRig.assertRefused;
import static dev.halfkey.server.testing.ReshareRig.edit;
import static dev.halfkey.server.testing.ReshareRig.randomId;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.ErrorCode;
import dev.halfkey.internal.Plans;
import dev.halfkey.internal.identity.Identity;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.plan.Plan;
import dev.halfkey.proto.reshare.GenerationState;
import dev.halfkey.proto.reshare.KeyState;
import dev.halfkey.proto.reshare.PublicRecord;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.DescribeKey;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.server.SigningPolicy;
import dev.halfkey.server.SigningServer;
import dev.halfkey.server.internal.cli.Main;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.store.KeyTable;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.internal.store.Store;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.server.testing.ReshareRig;
import dev.halfkey.server.testing.ReshareRig.Held;
import dev.halfkey.server.testing.ReshareRig.Prepared;
import dev.halfkey.testing.Expect;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Who can have a server deal, or join a key. */
@Tag("heavy")
class ReshareApprovalTest extends WithFourServers {
    private static final String UNAPPROVED = "has not approved";
    private static final String POLICY = "default: allow\n";

    @Test
    void thiefOfTheClient_hasNoApproval_andIsSentNothing() {
        Plan own = rig.plan(rig.first, List.of(0, 1), rig.sharing(2, List.of(stranger())));

        Response response = rig.begin(0, own);

        refused(Code.REFUSED, UNAPPROVED, response);
        assertTrue(response.getPayload().isEmpty());
        assertEquals(List.of(), audited(0, "reshare"));
    }

    @Test
    void thiefOfOneServer_stillNeedsTheOtherDealersApproval() {
        Plan own = rig.approve(rig.plan(rig.first, List.of(1, 2), rig.sharing(2, List.of(stranger()))), 1);

        ok(rig.begin(1, own));
        refused(Code.REFUSED, UNAPPROVED, rig.begin(0, own));
    }

    @Test
    void thiefOfOneShare_cannotMakeUpAnotherDealer() throws IOException {
        Plan honest = rig.plan(rig.first, List.of(0, 2), rig.sharing(2, 0, 2));
        Pin fake = stranger();
        Plan own = edit(honest, plan -> {
            plan.getParentBuilder()
                    .setRoster(plan.getParent().getRoster().substring(0, 64).concat(fake.bytes()));
            plan.setRequesters(0, plan.getRequesters(0).toBuilder().setServerPin(fake.bytes()));
        });

        refused(Code.REFUSED, "scheme or parties", rig.begin(0, own));
    }

    @Test
    void approval_coversEveryField() throws IOException {
        Plan plan = rig.approve(rig.usualPlan(), 0);

        for (Plan other : List.of(
                edit(
                        plan,
                        fields -> fields.setChild(rig.sharing(2, 0, 3).describe().toBuilder()
                                .setId(plan.child().id()))),
                edit(
                        plan,
                        fields -> fields.setChild(fields.getChild().toBuilder().setSigners(3))),
                edit(
                        plan,
                        fields -> fields.setChild(fields.getChild().toBuilder().setId(randomId()))),
                edit(plan, fields -> fields.setNumber(3)),
                edit(plan, fields -> fields.addLost(2)),
                edit(plan, fields -> fields.setExpiresMillis(plan.expiresMillis() + 1)))) {
            refused(Code.REFUSED, UNAPPROVED, rig.begin(0, other));
        }
        ok(rig.begin(0, plan));
        assertEquals(List.of("dealing, plan " + plan.fingerprint()), audited(0, "reshare"));
        assertTrue(audited(0, "approve-plan").get(0).startsWith("plan " + plan.fingerprint()));
    }

    @Test
    void approval_isForOneTlsKey() throws IOException {
        Plan plan = rig.approve(rig.usualPlan(), 0);

        rig.enrol();

        refused(Code.REFUSED, UNAPPROVED, rig.begin(0, plan));
        Expect.error(ErrorCode.BAD_INPUT, () -> rig.approve(plan, 0), "enrolled again");
    }

    @Test
    void lostClient_getsTheKeyBack_onceBothServersApprove() throws Exception {
        rig.enrol();
        Plan plan = rig.approve(rig.plan(rig.first, List.of(1, 2), rig.sharing(2, 0, 1)), 0);
        assertRefused(Code.REFUSED, UNAPPROVED, () -> rig.prepare(plan, null));
        String shown = rig.admin(1).describePlan(Plans.write(plan));

        Prepared run = rig.prepare(rig.approve(plan, 1), null);
        rig.commit(run);

        assertTrue(shown.contains(plan.child().roster().parties().get(0) + "  the client: NEW"), shown);
        assertTrue(shown.contains("The client deals no share"), shown);
        rig.assertSigns(1, run.held());
        refused(Code.STALE, "has been reshared", rig.open(1, rig.first));
    }

    @Test
    void plan_thatContradictsTheRecords_isNeitherApprovedNorJoined() throws Exception {
        Plan plan = rig.plan(rig.first, List.of(0, 1), rig.sharing(2, 0, 1, 2));
        PublicRecord other;
        try (ReshareRig stranger = new ReshareRig(servers)) {
            other = stranger.usualPlan().parentRecord();
        }
        PublicRecord.Builder record = plan.parentRecord().toBuilder();
        Map<Plan, String> wrong = Map.of(
                edit(plan, fields -> fields.setKeyId(randomId())), "the id",
                edit(plan, fields -> fields.setName("other")), "the name",
                edit(plan, fields -> fields.setParentRecord(other)), "the public key",
                edit(plan, fields -> fields.setParentRecord(record.clone().setChainCode(other.getChainCode()))),
                        "chain code");

        wrong.forEach((each, words) -> {
            Expect.error(ErrorCode.BAD_INPUT, () -> rig.approve(each, 0), words);
            refused(Code.REFUSED, words, rig.begin(1, each));
        });
    }

    @Test
    void plan_expired_refused() throws IOException {
        Plan plan = edit(rig.usualPlan(), fields -> fields.setExpiresMillis(1));

        Expect.error(ErrorCode.BAD_INPUT, () -> rig.approve(plan, 0), "expired");
        refused(Code.REFUSED, "expired", rig.begin(2, plan));
    }

    @Test
    void plan_thatWouldLastForYears_isNotApproved() throws IOException {
        Plan plan = edit(rig.usualPlan(), fields -> fields.setExpiresMillis(2 * fields.getExpiresMillis()));

        Expect.error(ErrorCode.BAD_INPUT, () -> rig.approve(plan, 0), "lasts over 7 days");
    }

    @Test
    void dealer_lacksTheParent_refuses() throws IOException {
        Plan plan = edit(
                rig.usualPlan(), fields -> fields.getParentGenerationBuilder().setId(randomId()));

        Expect.error(ErrorCode.STALE_SHARE, () -> rig.approve(plan, 0), "does not hold generation 1");
    }

    @Test
    void key_disabledOrLocked_isNotReshared() {
        Plan plan = rig.approve(rig.usualPlan(), 0);

        rig.admin(0).disable(rig.client, KEY);
        refused(Code.REFUSED, "disabled", rig.begin(0, plan));
        Expect.error(ErrorCode.BAD_INPUT, () -> rig.approve(plan, 0), "disabled");
        rig.admin(0).enable(rig.client, KEY);
        lock(0);
        refused(Code.LOCKED, "locked", rig.begin(0, plan));
        Expect.error(ErrorCode.LOCKED, () -> rig.approve(plan, 0), "locked");
    }

    @Test
    void key_lockedAndUnlockedDuringTheRun_storesNothing() throws IOException {
        Plan plan = rig.approve(rig.usualPlan(), 0);

        assertRefused(
                Code.ABORTED,
                "changed during",
                () -> rig.prepare(plan, rig.first, randomId(), () -> {
                    lock(0);
                    rig.admin(0).unlock(rig.client, KEY);
                }));

        assertEquals(List.of(1L), rig.numbers(0));
    }

    @Test
    void client_revokedDuringTheRun_getsNoConfirmation() {
        Plan plan = rig.approve(rig.usualPlan(), 0);

        assertRefused(
                Code.REFUSED,
                "revoked",
                () -> rig.prepare(
                        plan, rig.first, randomId(), () -> rig.admin(0).revoke(rig.client)));
    }

    @Test
    void user_whoDoesNotOwnTheKey_refused() {
        Plan plan = rig.approve(rig.usualPlan(), 0);

        change(0, sql -> KeyTable.setOwner(sql, sharingId().asFirstSharing(), "another", KEY));

        refused(Code.REFUSED, "Only the owner", rig.begin(0, plan));
    }

    @Test
    void newcomer_checksItsPeersAndItsNames() throws Exception {
        Plan withStranger = rig.plan(rig.first, List.of(0, 1), rig.sharing(2, List.of(rig.pin(2), stranger())));
        Plan plan = rig.usualPlan();

        refused(Code.REFUSED, "does not know one of", rig.begin(2, withStranger));
        refused(Code.BAD_REQUEST, "neither deals", rig.begin(3, plan));
        Expect.error(ErrorCode.BAD_INPUT, () -> rig.approve(plan, 2), "does not deal");
        Plan ofAnotherKey = edit(
                rig.plan(rig.first, List.of(0, 1), rig.sharing(2, 1, 2)),
                fields -> fields.setKeyId(randomId()).getParentBuilder().setId(randomId()));
        refused(Code.NAME_TAKEN, "another key named", rig.begin(1, ofAnotherKey));
    }

    @Test
    void newcomer_afterADealerWithALimit_waitsForItsOperator() throws Exception {
        rig.admin(0).limit(rig.client, KEY, 100);

        assertNewcomerWaits();
    }

    @Test
    void newcomer_afterADealerWithAPolicy_waitsForItsOperator() throws Exception {
        rig.admin(0).setPolicy(POLICY);
        try {
            assertNewcomerWaits();
        } finally {
            rig.admin(0).removePolicy();
        }
    }

    @Test
    void newcomer_afterADealerWithAnApplicationsPolicy_waitsForItsOperator() throws Exception {
        try (SigningServer guarded = SigningServer.builder(folder.resolve("guarded"))
                .listen("127.0.0.1:0")
                .drainTimeout(Duration.ZERO)
                .policy(request -> SigningPolicy.Decision.allow())
                .start()) {
            guarded.admin().peer("s1", servers.get(1).pin());
            servers.get(1).admin().peer("guarded", guarded.pin());
            rig.close();
            rig = new ReshareRig(List.of(guarded, servers.get(1), servers.get(2)));

            assertNewcomerWaits();
        }
    }

    @Test
    void key_atItsLimitOfSharings_refused() {
        Plan plan = rig.approve(rig.usualPlan(), 0);

        change(0, sql -> {
            SharingRow.Builder row = SharingTable.find(sql, sharingId()).orElseThrow().toBuilder();
            for (int i = 1; i < 1000; i++) {
                SharingTable.insert(sql, row.setId(randomId()).setReplaced(true).build());
            }
        });

        refused(Code.REFUSED, "limit of 1000", rig.begin(0, plan));
    }

    @Test
    void key_whoseRowWasEdited_isNotReshared() {
        Plan plan = rig.approve(rig.usualPlan(), 0);

        Backend.execute(
                folder.resolve("s0"), null, "UPDATE keys SET signatures = 9 WHERE owner = '" + rig.client + "'");

        refused(Code.REFUSED, "changed without the master key", rig.begin(0, plan));
        rig.admin(0).acceptChanges();
    }

    @Test
    void replacedSharing_revivedInTheTable_doesNotSign() throws Exception {
        rig.commit(rig.prepare(rig.approve(rig.usualPlan(), 0), rig.first));

        Backend.execute(
                folder.resolve("s0"), null, "UPDATE sharings SET replaced = FALSE WHERE client = '" + rig.client + "'");

        refused(Code.REFUSED, "changed without the master key", rig.open(0, rig.first));
        rig.admin(0).acceptChanges();
        refused(Code.LOCKED, "locked", rig.open(0, rig.first));
    }

    @Test
    void command_showsThePlan_andApprovesOnlyWhenTold() throws IOException {
        Plan plan = rig.usualPlan();
        Path file = Files.writeString(
                folder.resolve("plan"), "\uFEFF" + Plans.write(plan).replace("\n", "\r\n"));
        StringWriter shown = new StringWriter();

        assertEquals(2, approvePlan(shown, file.toString()));

        refused(Code.REFUSED, UNAPPROVED, rig.begin(0, plan));
        for (String line : List.of(
                plan.fingerprint(),
                rig.client + "/release on Ed25519",
                rig.pin(0) + "  this server: deals and stays",
                rig.pin(1) + "  peer s1: leaves",
                rig.pin(2) + "  peer s2: NEW",
                "generation 2, frost/1, 2 of 3 sign",
                "add --yes")) {
            assertTrue(shown.toString().contains(line), shown::toString);
        }
        assertEquals(0, approvePlan(shown, file.toString(), "--yes"));
        ok(rig.begin(0, plan));
        Files.writeString(file, Plans.write(plan).substring(0, 200));
        assertEquals(2, approvePlan(shown, file.toString(), "--yes"));
        assertTrue(shown.toString().contains("Get the whole file again"), shown::toString);
    }

    @Test
    void plan_thatHandsTheKeyToStrangers_saysSo() {
        Plan plan = rig.plan(rig.first, List.of(0, 1), rig.sharing(2, List.of(stranger(), stranger())));

        String shown = rig.admin(0).describePlan(Plans.write(plan));

        assertTrue(shown.contains("UNKNOWN server: NEW") && shown.contains("hands the key to them"), shown);
    }

    @Test
    void describeKey_forARevokedClient_refused() {
        rig.admin(0).revoke(rig.client);

        refused(
                Code.REFUSED,
                "revoked",
                rig.ask(
                        0,
                        Request.newBuilder()
                                .setDescribeKey(DescribeKey.newBuilder().setName(KEY))));
    }

    @Test
    void approval_movedToAnotherPlanInTheTable_countsForNothing() {
        Plan approved = rig.approve(rig.usualPlan(), 0);
        Plan own = rig.usualPlan();

        Backend.execute(
                folder.resolve("s0"),
                null,
                "UPDATE plan_approvals SET plan_hash = x'" + own.fingerprint() + "' WHERE plan_hash = x'"
                        + approved.fingerprint() + "'");

        refused(Code.REFUSED, UNAPPROVED, rig.begin(0, own));
        Expect.error(ErrorCode.DAMAGED_STORE, rig.admin(0)::verifyAudit, "an approved plan of " + rig.client);
        rig.admin(0).acceptChanges();
        refused(Code.REFUSED, UNAPPROVED, rig.begin(0, own));
    }

    @Test
    void describeKey_tellsNoGenerationIdToAClientWithoutAShare() throws Exception {
        Held pending = rig.refresh(rig.first);
        Plan plan = rig.usualPlan();
        DescribeKey.Builder withPlan = DescribeKey.newBuilder().setPlan(plan.encode());

        KeyState state = rig.describe(0, withPlan);

        assertEquals(
                List.of(Plan.alias(pending.context().generation()), plan.parentGeneration()),
                state.getGenerationsList().stream()
                        .map(GenerationState::getGeneration)
                        .toList());
        assertEquals(plan.parentRecord(), state.getGenerations(1).getRecord());
        assertTrue(state.getGenerations(0).getPendingId().isEmpty());
        assertEquals(KeyState.getDefaultInstance(), rig.describe(2, withPlan));
        rig.approve(plan, 0);
        for (DescribeKey.Builder entitled : List.of(
                withPlan, DescribeKey.newBuilder().addHeld(rig.first.context().generation()))) {
            assertEquals(
                    pending.context().generation().getId(),
                    rig.describe(0, entitled).getGenerations(0).getPendingId());
        }
    }

    private void assertNewcomerWaits() throws Exception {
        Prepared run = rig.prepare(rig.approve(rig.plan(rig.first, List.of(0, 1), rig.sharing(2, 1, 2)), 0), rig.first);
        rig.commit(run);

        refused(Code.REFUSED, "disabled", rig.open(2, run.held()));
        rig.assertSigns(1, run.held());
        rig.admin(2).enable(rig.client, KEY);
        rig.assertSigns(2, run.held());
    }

    private int approvePlan(StringWriter output, String... arguments) {
        String[] line =
                Stream.concat(Stream.of("approve-plan"), Stream.of(arguments)).toArray(String[]::new);
        PrintWriter out = new PrintWriter(output);
        return Main.execute(line, Map.of("HALFKEY_DIR", folder.resolve("s0").toString()), out, out);
    }

    private void lock(int server) {
        change(
                server,
                sql -> SharingTable.lock(
                        sql, SharingTable.find(sql, sharingId()).orElseThrow(), "CHEATED"));
    }

    private SharingId sharingId() {
        return new SharingId(rig.client, rig.first.ref().getKeyId());
    }

    private void change(int server, Consumer<Sql> work) {
        try (Store store = Store.open(folder.resolve("s" + server), null)) {
            store.database().change(Scope.ALL, work);
        }
    }

    private static Pin stranger() {
        return Identity.generate(new SecureRandom()).pin();
    }
}
