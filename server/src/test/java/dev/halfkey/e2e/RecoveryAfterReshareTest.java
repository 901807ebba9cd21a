package dev.halfkey.e2e;

import static dev.halfkey.e2e.Signing.P256;
import static dev.halfkey.e2e.Signing.assertSigns;
import static dev.halfkey.testing.Expect.error;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.ErrorCode;
import dev.halfkey.Scheme;
import dev.halfkey.client.ResharePlan;
import dev.halfkey.client.ReshareSpec;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.internal.Plans;
import dev.halfkey.proto.reshare.EncodedPlan;
import dev.halfkey.proto.wire.Error;
import dev.halfkey.proto.wire.Request.BodyCase;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.server.AuditQuery;
import dev.halfkey.server.ServerAdmin;
import dev.halfkey.testing.Expect;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** A two-party key with a recovery key becomes 2-of-3, and its client's share is lost on the way or afterwards. */
@Tag("heavy")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RecoveryAfterReshareTest {
    private static final ReshareSpec TWO_OF_THREE = ReshareSpec.of(List.of("local", "s0", "s1"), 2);

    private Cluster cluster;
    private SigningClient client;
    private ServerAdmin dealer;
    private byte[] file;
    private int keys;
    private String name;
    private SigningKey key;

    @BeforeAll
    void start(@TempDir Path folder) throws IOException {
        cluster = new Cluster(folder, 2);
        client = cluster.client();
        dealer = cluster.rig(0).admin();
        client.recovery().createKey(folder.resolve("recovery"), RecoveryRig.MUST_COVER);
        file = Files.readAllBytes(folder.resolve("recovery"));
    }

    @AfterAll
    void stop() throws IOException {
        cluster.close();
    }

    @BeforeEach
    void createKey() {
        onBoth(Interceptor.Rule.HONEST);
        name = "key" + keys++;
        key = client.createKey(name, P256.withParties(List.of("local", "s0"), 2));
    }

    @Test
    void resharedKey_comesBack() throws IOException {
        String plan = approvedPlan();
        String shown = dealer.describePlan(plan);
        assertTrue(shown.contains(client.recovery().keyId().orElseThrow() + "\n"), shown);
        client.reshare(name, plan);

        loseShare();
        assertComesBackAsTwoOfThree();
    }

    @Test
    void homeLostBeforeTheOldSharesAreRetired_retiresThemOnRecovery() throws IOException {
        answer(BodyCase.RETIRE_PARENT, unavailable());
        error(ErrorCode.UNAVAILABLE, () -> client.reshare(name, approvedPlan()));
        assertEquals(0, parentsRetired());

        loseShare();
        assertComesBackAsTwoOfThree();
        assertEquals(1, parentsRetired());
    }

    @Test
    void serverThatLeftAndKeptItsShare_isAskedAgainAfterARefreshAndARecovery() throws IOException {
        client.reshare(name, approvedPlan());
        ResharePlan plan = client.planReshare(name, ReshareSpec.of(List.of("local", "s0"), 2));
        dealer.approvePlan(plan.text());
        cluster.wire(1).set((request, server) -> unavailable());
        client.reshare(name, plan.text());
        client.refresh(name);
        assertEquals(List.of("s1"), client.key(name).serversWithOldShares());
        loseShare();
        assertEquals(2, cluster.rig(1).admin().key(Rig.CLIENT, name).generation());

        client.recovery().recover(name, file);

        error(ErrorCode.NOT_FOUND, () -> cluster.rig(1).admin().key(Rig.CLIENT, name));
    }

    @Test
    void homeLostBeforeTheNewShareIsBackedUp_getsTheOldOne_andResharesAgain() throws IOException {
        answer(BodyCase.LEAVE_BACKUP, unavailable());
        error(ErrorCode.UNAVAILABLE, () -> client.reshare(name, approvedPlan()));

        loseShare();
        error(ErrorCode.STALE_SHARE, () -> client.recovery().recover(name, file), "write a new plan");
        client.reshare(name, approvedPlan());
        assertComesBackAsTwoOfThree();
    }

    @Test
    void clientThatSkipsTheBackup_cannotRetireTheOldShares() {
        answer(
                BodyCase.LEAVE_BACKUP,
                Response.newBuilder().setBackupStored(true).build());
        error(ErrorCode.REFUSED, () -> client.reshare(name, approvedPlan()), "older shares were kept");
        assertEquals(0, parentsRetired());
    }

    @Test
    void planForAnotherRecoveryKey_isShownAsAChange_andThisHomeDoesNotApplyIt() throws IOException {
        EncodedPlan fields = EncodedPlan.parseFrom(
                Plans.read(client.planReshare(name, TWO_OF_THREE).text()).encode());
        String swapped = Plans.write(Plans.decode(fields.toBuilder()
                .setRecoveryKey(Expect.flip(fields.getRecoveryKey(), 0))
                .build()
                .toByteString()));

        String shown = dealer.describePlan(swapped);

        assertTrue(shown.contains("CHANGED from " + client.recovery().keyId().orElseThrow()), shown);
        error(ErrorCode.BAD_INPUT, () -> client.reshare(name, swapped), "another recovery key");
    }

    private String approvedPlan() {
        String plan = client.planReshare(name, TWO_OF_THREE).text();
        dealer.approvePlan(plan);
        return plan;
    }

    private void assertComesBackAsTwoOfThree() {
        SigningKey back = client.recovery().recover(name, file);
        assertEquals(key.publicKey(), back.publicKey());
        assertEquals(Scheme.DKLS23, back.spec().scheme());
        assertSigns(back);
    }

    private long parentsRetired() {
        return dealer.audit(AuditQuery.all().key(Rig.CLIENT, name).action("retire")).stream()
                .filter(entry -> entry.detail().startsWith("generations before"))
                .count();
    }

    private void loseShare() throws IOException {
        Files.delete(cluster.home().resolve("keys/" + name + ".key"));
        onBoth(Interceptor.Rule.HONEST);
    }

    private void answer(BodyCase kind, Response response) {
        onBoth((request, server) -> request.getBodyCase() == kind ? response : server.send(request));
    }

    private void onBoth(Interceptor.Rule rule) {
        cluster.wire(0).set(rule);
        cluster.wire(1).set(rule);
    }

    private static Response unavailable() {
        return Response.newBuilder()
                .setError(Error.newBuilder().setCode(Error.Code.UNAVAILABLE))
                .build();
    }
}
