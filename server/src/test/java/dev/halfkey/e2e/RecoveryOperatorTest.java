package dev.halfkey.e2e;

import static dev.halfkey.e2e.Signing.P256;
import static dev.halfkey.e2e.Signing.assertSigns;
import static dev.halfkey.testing.Expect.error;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.KeySpec;
import dev.halfkey.SigningException;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.internal.recovery.RecoveryPlan;
import dev.halfkey.server.AuditEntry;
import dev.halfkey.server.AuditQuery;
import dev.halfkey.server.ServerAdmin;
import dev.halfkey.server.testing.Backend;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** What only an operator can allow: another recovery key, and the server's own share going to one. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RecoveryOperatorTest {
    private static final char[] PASSPHRASE = Rig.PASSPHRASE.toCharArray();

    private Path folder;
    private RecoveryRig servers;
    private ServerAdmin admin;
    private String user;
    private SigningClient home;
    private SigningKey key;
    private byte[] first;

    @BeforeAll
    void start(@TempDir Path temporary) {
        folder = temporary;
        servers = new RecoveryRig(folder, null);
        admin = servers.rig(0).admin();
    }

    @AfterAll
    void stop() {
        servers.close();
    }

    @BeforeEach
    void createKey() {
        user = servers.newName();
        home = servers.newHome(user, 2);
        key = home.createKey("k", KeySpec.of(Curve.ED25519).withParties(List.of("local", "s0", "s1"), 3));
        first = servers.createRecoveryKey(home, "k");
    }

    @Test
    void replacement_needsEveryServersApproval_andThenTheOldFileOpensNothing() {
        Path before = folder.resolve(user + ".backup");
        admin.backup(before, PASSPHRASE);
        byte[] second = replace();
        assertNotReplaced();
        admin.approvePlan(home.recovery().plan());
        assertNotReplaced();
        // Nothing has moved on the server that approved, either.
        home.refresh("k");

        servers.rig(1).admin().approvePlan(home.recovery().plan());
        assertEquals(List.of("k"), cover());
        assertEquals(3, key.generation());
        assertEquals(home.recovery().keyId(), home.recovery().keyId("k"));
        assertEquals(1, count("approve-plan"));

        // An earlier backup of the server does not bring the earlier recovery key back.
        ServerAdmin.restore(servers.rig(0).serverDir(), null, before, PASSPHRASE);
        SigningClient next = servers.newHome(user, 2);
        error(ErrorCode.REFUSED, () -> next.recovery().recover("k", first), "another recovery key");
        assertSigns(next.recovery().recover("k", second));
    }

    @Test
    void approval_servesOnlyTheRecoveryKeyOfItsPlan() {
        replace();
        String plan = home.recovery().plan();
        admin.approvePlan(plan);
        servers.rig(1).admin().approvePlan(plan);

        replace();
        assertNotReplaced();
    }

    @Test
    void plan_thatIsExpiredOrNotThisClients_isRefused() {
        error(ErrorCode.NOT_FOUND, () -> admin.approvePlan(home.recovery().plan()), "nothing to approve");
        replace();
        RecoveryPlan plan = RecoveryPlan.read(home.recovery().plan());
        String expired = new RecoveryPlan(plan.key(), plan.requesters(), 1).text();
        error(ErrorCode.BAD_INPUT, () -> admin.approvePlan(expired), "expired");
        String elsewhere = new RecoveryPlan(plan.key(), plan.requesters().subList(1, 2), plan.expiresMillis()).text();
        error(ErrorCode.BAD_INPUT, () -> admin.approvePlan(elsewhere), "not for this server");
        servers.newHome(user, 1);
        error(ErrorCode.BAD_INPUT, () -> admin.approvePlan(plan.text()), "does not come from");
        assertEquals(0, count("approve-plan"));
    }

    @Test
    void escrow_needsEachOperatorToNameTheKey_andEndsWithTheNextGeneration() {
        String id = home.recovery().keyId().orElseThrow();
        error(ErrorCode.NOT_FOUND, () -> admin.escrow(user, "k", "0".repeat(32)), "no recovery key with that id");
        admin.escrow(user, "k", id);
        cover();
        assertFalse(home.recovery().isInEscrow("k"));

        servers.rig(1).admin().escrow(user, "k", id);
        cover();
        assertTrue(home.recovery().isInEscrow("k"));

        admin.endEscrow(user, "k");
        home.refresh("k");
        assertFalse(home.recovery().isInEscrow("k"));
        assertEquals(
                List.of("server's share of generation 1 to " + id),
                admin.audit(AuditQuery.all().client(user).action("recovery-key")).stream()
                        .map(AuditEntry::detail)
                        .filter(detail -> detail.startsWith("server's"))
                        .toList());
    }

    @Test
    void escrow_endsWithTheRestoreOfABackupThatLacksIt() {
        Path without = folder.resolve(user + ".backup");
        admin.backup(without, PASSPHRASE);
        admin.escrow(user, "k", home.recovery().keyId().orElseThrow());
        servers.rig(1).admin().escrow(user, "k", home.recovery().keyId().orElseThrow());

        List<String> notes = ServerAdmin.restore(servers.rig(0).serverDir(), null, without, PASSPHRASE);

        assertTrue(notes.contains("Key " + user + "/k is no longer in escrow, as in the backup."), notes::toString);
        cover();
        assertFalse(home.recovery().isInEscrow("k"));
    }

    @Test
    void rowChangedWithoutTheMasterKey_allowsNothing_andIsReported(@TempDir Path elsewhere) {
        try (RecoveryRig own = new RecoveryRig(elsewhere, null)) {
            SigningClient client = own.newHome(user, 1);
            own.createRecoveryKey(client);
            client.createKey("k", P256);
            Backend.execute(own.rig(0).serverDir(), null, "UPDATE recovery_keys SET escrow = TRUE");

            assertThrows(SigningException.class, () -> client.refresh("k"));
            error(ErrorCode.DAMAGED_STORE, () -> own.rig(0).admin().verifyAudit(), "a recovery key of " + user);

            own.rig(0).admin().acceptChanges();
            own.rig(0).restartServer();
            assertEquals(List.of("k"), client.recovery().coverKeys(RecoveryRig.MUST_COVER));
            assertFalse(client.recovery().isInEscrow("k"));
        }
    }

    private byte[] replace() {
        Path file = folder.resolve(servers.newName());
        home.recovery().replaceKey(file);
        return RecoveryRig.read(file);
    }

    private List<String> cover() {
        return home.recovery().coverKeys(RecoveryRig.MUST_COVER);
    }

    private void assertNotReplaced() {
        error(ErrorCode.REFUSED, this::cover, "needs a plan");
    }

    private int count(String action) {
        return admin.audit(AuditQuery.all().client(user).action(action)).size();
    }
}
