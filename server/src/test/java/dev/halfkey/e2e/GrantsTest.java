package dev.halfkey.e2e;

import static dev.halfkey.e2e.Signing.MESSAGE;
import static dev.halfkey.e2e.Signing.P256;
import static dev.halfkey.e2e.Signing.assertSigns;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.ErrorCode;
import dev.halfkey.client.KeyUser;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.server.AuditEntry;
import dev.halfkey.server.AuditQuery;
import dev.halfkey.server.KeyStatus;
import dev.halfkey.server.ServerAdmin;
import dev.halfkey.server.SigningServer;
import dev.halfkey.server.internal.store.AsTheServer;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.testing.Expect;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** Several users of one key. Each test has a key of its own, which alice owns. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class GrantsTest {
    private static final char[] PASSPHRASE = Rig.PASSPHRASE.toCharArray();

    private final AtomicInteger keys = new AtomicInteger();
    private Path folder;
    private String url;
    private Rig rig;
    private SigningClient alice;
    private SigningClient ci;
    private SigningClient bob;
    private String name;
    private SigningKey key;

    Backend backend() {
        return Backend.SQLITE;
    }

    @BeforeAll
    void start(@TempDir Path temporary) {
        folder = temporary;
        url = backend().create();
        rig = new Rig(folder, server -> url == null ? server : server.database(url));
        alice = rig.client();
        ci = rig.enrol("ci");
        bob = rig.enrol("bob");
    }

    @AfterAll
    void stop() {
        rig.close();
    }

    @BeforeEach
    void createKey() {
        name = "key" + keys.incrementAndGet();
        key = alice.createKey(name, P256);
    }

    @Test
    void user_signsUnderItsOwnName_andRefreshesApartFromTheOthers() {
        assertTrue(alice.grant(name, ci.identity()).isWaiting());
        assertEquals(Map.of("ci", "waiting"), status().users());
        SigningKey granted = ci.accept("alice/" + name, key.fingerprint());

        assertEquals(2, granted.generation());
        assertFalse(granted.hasOldShares());
        assertEquals(key.publicKey(), granted.publicKey());
        assertEquals(key.derive("m/7").publicKey(), granted.derive("m/7").publicKey());
        alice.refresh(name);
        assertSigns(granted);
        ci.refresh(name);
        assertSigns(key);
        assertEquals(Map.of("ci", "active"), status().users());
        assertEquals(
                List.of("ci", "alice"),
                rig.admin().audit(AuditQuery.all().key("alice", name).outcome("signed")).stream()
                        .map(AuditEntry::client)
                        .toList());
    }

    @Test
    void user_canNeitherDeleteNorChangeNorSeeOtherUsers() {
        SigningKey granted = share(ci);
        share(bob);

        assertRefused("Only the owner", () -> ci.delete(name));
        assertRefused("Only the owner", () -> ci.grant(name, bob.identity()));
        assertRefused("Only the owner", () -> ci.ungrant(name, "bob"));
        assertRefused("Only the owner", () -> ci.ungrant(name, "alice"));
        assertEquals(
                List.of("alice", "ci"),
                ci.users(name).stream().map(KeyUser::name).toList());
        assertEquals(
                List.of("alice", "bob", "ci"),
                alice.users(name).stream().map(KeyUser::name).toList());
        assertSigns(granted);
    }

    @Test
    void ungrant_endsOneUserAtOnce_andANewGrantReplacesItsDeadShare() {
        SigningKey removed = share(ci);
        SigningKey other = share(bob);
        assertSigns(removed);

        alice.ungrant(name, "ci");
        alice.ungrant(name, "ci");

        assertRefused("taken this grant away", () -> removed.sign(MESSAGE));
        assertRefused("taken this grant away", () -> ci.refresh(name));
        assertSigns(other);
        assertSigns(key);
        assertEquals(Map.of("bob", "active"), status().users());
        Expect.error(ErrorCode.BAD_INPUT, () -> alice.ungrant(name, "nobody"));
        Expect.error(ErrorCode.BAD_INPUT, () -> alice.ungrant(name, "alice"));
        assertSigns(share(ci));
    }

    @Test
    void grantAndAccept_repeated_keepTheUsersSharing() {
        SigningKey granted = share(ci);

        assertFalse(alice.grant(name, ci.identity()).isWaiting());
        ci.accept("alice/" + name, key.fingerprint());

        assertSigns(granted);
    }

    @Test
    void accept_wrongFingerprintOrWithoutAGrant_storesNothing() {
        alice.grant(name, ci.identity());

        Expect.error(ErrorCode.BAD_INPUT, () -> ci.accept("alice/" + name, "0".repeat(64)));
        Expect.error(ErrorCode.BAD_INPUT, () -> ci.accept("alice/" + name, "abc"));
        Expect.error(ErrorCode.BAD_INPUT, () -> ci.accept(name, key.fingerprint()));
        Expect.error(ErrorCode.NOT_FOUND, () -> bob.accept("alice/" + name, key.fingerprint()));
        Expect.error(ErrorCode.NOT_FOUND, () -> ci.key(name));
        assertSigns(ci.accept("alice/" + name, key.fingerprint().toUpperCase(Locale.ROOT) + "\r\n"));
    }

    @Test
    void waitingGrant_takesNoNameOfTheUser_whoCanAcceptItUnderAnother() {
        alice.grant(name, ci.identity());
        SigningKey own = ci.createKey(name, P256);

        Expect.error(ErrorCode.ALREADY_EXISTS, () -> ci.accept("alice/" + name, key.fingerprint()));
        assertSigns(ci.accept("alice/" + name, key.fingerprint(), name + "-of-alice"));
        assertSigns(own);
        Expect.error(ErrorCode.ALREADY_EXISTS, () -> rig.admin().setOwner("alice", name, "ci"));
    }

    @Test
    void grant_toTheOwnerOrToAStaleIdentity_isRefused() {
        String stale = ci.identity();
        alice.grant(name, stale);
        ci.enroll(rig.admin().invite("ci"));

        Expect.error(ErrorCode.BAD_INPUT, () -> alice.grant(name, alice.identity()));
        assertRefused("new identity", () -> alice.grant(name, stale));
        assertRefused("enrolled again", () -> ci.accept("alice/" + name, key.fingerprint()));
        assertSigns(share(ci));
    }

    @Test
    void ownerEnrolledAgain_suspendsEachGrantUntilItIsConfirmed() {
        SigningKey confirmed = share(ci);
        alice.grant(name, bob.identity());
        assertSigns(confirmed);

        alice.enroll(rig.admin().invite("alice"));

        assertRefused("suspended", () -> confirmed.sign(MESSAGE));
        assertRefused("suspended", () -> ci.refresh(name));
        alice.grant(name, ci.identity());
        assertSigns(confirmed);
        assertRefused("suspended", () -> bob.accept("alice/" + name, key.fingerprint()));
        assertEquals(Map.of("ci", "active", "bob", "suspended"), status().users());
        assertSigns(share(bob));
    }

    @Test
    void newOwner_inPlaceOfARevokedOne_mustConfirmItsGrants() {
        SigningKey doubtful = share(ci);
        SigningKey owned = share(bob);
        rig.admin().revoke("alice");

        rig.admin().setOwner("alice", name, "bob");

        assertSigns(owned);
        assertRefused("suspended", () -> doubtful.sign(MESSAGE));
        bob.grant(name, ci.identity());
        assertSigns(doubtful);
        rig.admin().delayDeletion("bob", name, Duration.ZERO);
        assertEquals(
                "bob",
                rig.admin()
                        .audit(AuditQuery.all().key(name).action("delay-delete"))
                        .get(0)
                        .client());
        alice.enroll(rig.admin().invite("alice"));
    }

    @Test
    void disabledKey_isNotAccepted() {
        alice.grant(name, ci.identity());
        rig.admin().disable("alice", name);

        assertRefused("disabled", () -> ci.accept("alice/" + name, key.fingerprint()));

        assertEquals(Map.of("ci", "waiting"), status().users());
    }

    @Test
    void escrow_goesToNoUserButTheOwner() {
        SigningClient user = rig.enrol("escrow");
        user.recovery().createKey(folder.resolve("escrow.recovery"), RecoveryRig.MUST_COVER);
        share(user);

        Expect.error(
                ErrorCode.NOT_FOUND,
                () -> rig.admin().escrow("alice", name, user.recovery().keyId().orElseThrow()),
                "Ask its owner");

        rig.admin().setOwner("alice", name, "escrow");
        rig.admin().escrow("escrow", name, user.recovery().keyId().orElseThrow());
        rig.admin().setOwner("escrow", name, "alice");
        user.refresh(name);
        assertFalse(user.recovery().isInEscrow(name));
    }

    @Test
    void editedGrant_liftsNoSuspension() {
        SigningKey granted = share(ci);
        alice.enroll(rig.admin().invite("alice"));
        String ofKey = " WHERE key_id IN (SELECT id FROM keys WHERE name = '" + name + "')";

        Backend.execute(
                rig.serverDir(),
                url,
                "UPDATE grants SET owner_pin = (SELECT pin FROM clients WHERE name = 'alice')" + ofKey);
        assertRefused("altered", () -> granted.sign(MESSAGE));
        Backend.execute(rig.serverDir(), url, "DELETE FROM grants" + ofKey);
        assertEquals(1, rig.admin().acceptChanges().size());
        assertRefused("altered", () -> granted.sign(MESSAGE));
        assertSigns(share(ci));
    }

    @Test
    void newOwner_takesOverTheKeyWithItsUsersAndItsLimit() {
        SigningKey user = share(ci);
        alice.grant(name, bob.identity());
        Expect.error(ErrorCode.NOT_FOUND, () -> rig.admin().setOwner("alice", name, "bob"));
        SigningKey owned = bob.accept("alice/" + name, key.fingerprint());
        rig.admin().limit("alice", name, 3);

        rig.admin().setOwner("alice", name, "bob");

        assertEquals(
                Map.of("alice", "active", "ci", "active"),
                rig.admin().key("bob", name).users());
        assertSigns(key);
        assertSigns(user);
        assertRefused("Only the owner", () -> alice.delete(name));
        bob.ungrant(name, "alice");
        assertRefused("taken this grant away", () -> key.sign(MESSAGE));
        assertSigns(owned);
        assertRefused("hourly limit", () -> user.sign(MESSAGE));
        assertEquals("bob/" + name, bob.grant(name, alice.identity()).key());
        alice.accept("bob/" + name, key.fingerprint());
        bob.delete(name);
        Expect.error(ErrorCode.NOT_FOUND, () -> ci.refresh(name));
    }

    @Test
    void disabledKey_keepsItsUsers() {
        SigningKey granted = share(ci);
        rig.admin().disable("alice", name);

        assertRefused("disabled", () -> granted.sign(MESSAGE));
        assertRefused("disabled", () -> alice.grant(name, bob.identity()));
        assertRefused("disabled", () -> alice.ungrant(name, "ci"));
    }

    @Test
    void waitingPeriod_holdsADeleteUntilItIsOver_andARequestCanLapseOrBeCancelled() {
        rig.admin().delayDeletion("alice", name, Duration.ofDays(2));

        assertRefused("waiting period", () -> alice.delete(name));
        Instant due = status().deletionDue().orElseThrow();
        assertRefused("waiting period", () -> alice.delete(name));
        assertEquals(due, status().deletionDue().orElseThrow());
        assertFalse(alice.key(name).isBeingDeleted());
        assertSigns(key);

        for (Runnable cancel : List.<Runnable>of(
                () -> rig.admin().delayDeletion("alice", name, Duration.ofDays(2)),
                () -> alice.enroll(rig.admin().invite("alice")),
                () -> age(Duration.ofDays(7)))) {
            age(Duration.ofDays(3));
            cancel.run();
            assertEquals(Optional.empty(), status().deletionDue());
            assertRefused("waiting period", () -> alice.delete(name));
        }
        age(Duration.ofDays(2));
        alice.delete(name);
        Expect.error(ErrorCode.NOT_FOUND, this::status);
    }

    @Test
    void restore_revivesNoGrant_andBringsTheOthersToANewServer() throws IOException {
        SigningKey removed = share(ci);
        alice.grant(name, bob.identity());
        rig.admin().delayDeletion("alice", name, Duration.ofDays(2));
        Path earlier = folder.resolve("earlier");
        rig.admin().backup(earlier, PASSPHRASE);
        SigningKey kept = bob.accept("alice/" + name, key.fingerprint());
        alice.ungrant(name, "ci");
        Path later = folder.resolve("later");
        rig.admin().backup(later, PASSPHRASE);

        ServerAdmin.restore(rig.serverDir(), url, earlier, PASSPHRASE);
        rig.admin().stageMasterKey();
        rig.admin().rotateMasterKey();

        assertRefused("taken this grant away", () -> removed.sign(MESSAGE));
        assertSigns(kept);
        Path other = folder.resolve("other");
        ServerAdmin.restore(other, null, earlier, PASSPHRASE);
        ServerAdmin.restore(other, null, later, PASSPHRASE);
        try (SigningServer second =
                SigningServer.builder(other).listen("127.0.0.1:0").start()) {
            assertEquals(
                    Map.of("bob", "active"), second.admin().key("alice", name).users());
            assertEquals(Duration.ofDays(2), second.admin().key("alice", name).deletionDelay());
            Path copy = Signing.copy(folder.resolve("bob"), folder.resolve("bob-copy"));
            Interceptor.redirect(copy, "default", second.address());
            assertSigns(rig.open(copy).key(name));
        }
    }

    private SigningKey share(SigningClient user) {
        return user.accept(alice.grant(name, user.identity()).key(), key.fingerprint());
    }

    private KeyStatus status() {
        return rig.admin().key("alice", name);
    }

    private void age(Duration time) {
        AsTheServer.execute(
                rig.serverDir(), url, "UPDATE deletion_delays SET asked_at = asked_at - " + time.toMillis());
    }

    static void assertRefused(String words, Executable action) {
        Expect.error(ErrorCode.REFUSED, action, words);
    }
}
