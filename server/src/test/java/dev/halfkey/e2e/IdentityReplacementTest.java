package dev.halfkey.e2e;

import static dev.halfkey.e2e.Signing.MESSAGE;
import static dev.halfkey.e2e.Signing.assertSigns;
import static dev.halfkey.testing.Expect.error;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.ResharePlan;
import dev.halfkey.client.ReshareSpec;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.internal.Suites;
import dev.halfkey.internal.codec.Invitation;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.proto.wire.Error;
import dev.halfkey.proto.wire.Request.BodyCase;
import dev.halfkey.proto.wire.Response;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Server a replaces its identity. */
class IdentityReplacementTest extends WithStolenServer {
    @Test
    void keyOfEachScheme_signsAndRefreshes_andTheStolenIdentityIsRefused() throws IOException {
        start();
        List<SigningKey> keys = Suites.all().stream()
                .filter(suite -> !suite.isSlowToCreate())
                .map(suite -> client.createKey(suite.id().replace('/', '-'), needingAll(suite)))
                .toList();
        keys.forEach(Signing::assertSigns);
        SigningClient unaware = stolen.open(Signing.copy(folder.resolve("home"), folder.resolve("unaware")));
        assertSigns(unaware.key("damgard-1"));
        Rig fresh = replace(stolen, "fresh");

        client.changeAddress("a", stolen.server().address());
        error(
                ErrorCode.DISTRUSTED,
                () -> client.changeAddress("a", fresh.server().address()),
                "new token");
        error(ErrorCode.ALREADY_EXISTS, () -> client.enroll(token(fresh)), "'a' has a new identity");
        assertEquals(
                fresh.server().pin(),
                client.replaceServerIdentity("a", token(fresh)).pin());
        error(ErrorCode.REFUSED, () -> client.refresh("frost-1"), "peer --replaces");
        other.admin().replacePeer("a", fresh.server().pin(), stolen.server().pin());

        // The other server refuses the stolen identity by itself, even with a ticket from before.
        error(ErrorCode.REFUSED, () -> unaware.refresh("frost-1"), "enroll --replace");
        error(ErrorCode.ABORTED, () -> unaware.key("damgard-1").sign(MESSAGE));
        error(ErrorCode.REFUSED, () -> unaware.createKey("new", FROST), "does not know");
        int seenByThief = stolen.admin().audit().size();
        for (SigningKey key : keys) {
            assertSigns(key);
            client.refresh(key.name());
            assertSigns(key);
            assertEquals(2, client.key(key.name()).generation());
            assertEquals("a", client.key(key.name()).spec().parties().get(1));
        }
        assertSigns(client.createKey("later", FROST));
        error(
                ErrorCode.DISTRUSTED,
                () -> client.changeAddress("a", stolen.server().address()),
                "wrong key");
        assertEquals(seenByThief, stolen.admin().audit().size());
        error(ErrorCode.DISTRUSTED, () -> client.enroll(token(stolen), "again"), "may be stolen");
        error(ErrorCode.DISTRUSTED, () -> client.replaceServerIdentity("a", token(stolen)), "may be stolen");
        fresh.admin().verifyAudit();
        other.admin().verifyAudit();
    }

    @Test
    void token_movesOnlyTheServerThatTheUserNames() {
        start();
        Invitation honest = Invitation.parse(token(other));
        Pin a = Pin.parse(stolen.server().pin());
        String claimingA = new Invitation(honest.address(), honest.pin(), honest.secret(), List.of(a)).encode();
        List<String> before = pins(client);

        error(ErrorCode.ALREADY_EXISTS, () -> client.enroll(claimingA), "'a' has a new identity");
        error(ErrorCode.BAD_INPUT, () -> client.replaceServerIdentity("b", claimingA), "place of server 'a'");
        error(ErrorCode.BAD_INPUT, () -> client.replaceServerIdentity("a", claimingA), "place of server 'b'");
        error(ErrorCode.BAD_INPUT, () -> client.replaceServerIdentity("a", token(stolen)), "not from a new identity");
        error(ErrorCode.BAD_INPUT, () -> client.replaceServerIdentity("a", token(rig("c"))), "not from a new identity");
        assertEquals(before, pins(client));
    }

    @Test
    @Tag("heavy")
    void backupsOfAHome_doNotBringTheStolenIdentityBack_afterTwoReplacements() throws IOException {
        start();
        SigningKey key = client.createKey("k", DKLS);
        client.backup(folder.resolve("old"), PASSPHRASE);
        SigningClient behind = stolen.open(Signing.copy(folder.resolve("home"), folder.resolve("behind")));
        Rig second = replace(stolen, "second");
        Rig third = replace(second, "third");
        error(
                ErrorCode.ALREADY_EXISTS,
                () -> client.replaceServerIdentity("a", third.admin().invite("bob")),
                "belong to 'alice'");
        client.replaceServerIdentity("a", token(third));
        client.replaceServerIdentity("a", token(third));
        client.backup(folder.resolve("new"), PASSPHRASE);

        client.restore(folder.resolve("old"), PASSPHRASE);
        behind.restore(folder.resolve("new"), PASSPHRASE);

        for (SigningClient home : List.of(client, behind)) {
            assertEquals(List.of(third.server().pin(), other.server().pin()), pins(home));
            assertSigns(home.key("k"));
            error(ErrorCode.DISTRUSTED, () -> home.enroll(token(second)), "may be stolen");
        }
        assertSigns(key);
        // Release 1.0.0 refuses the second version as a newer file.
        assertEquals(2, Files.readAllBytes(folder.resolve("home/servers/a.server"))[8]);
        assertEquals(1, Files.readAllBytes(folder.resolve("home/servers/b.server"))[8]);
        assertEquals(2, Files.readAllBytes(folder.resolve("new"))[8]);
    }

    @Test
    @Tag("heavy")
    void refreshUnderWay_failsIfThePeerIsReplacedBeforeItsLastStep() throws IOException {
        start();
        client.createKey("k", FROST);
        Rig fresh = replace(stolen, "fresh");
        AtomicInteger steps = new AtomicInteger();
        try (Interceptor wire = new Interceptor(folder.resolve("home"), "b", other.serverDir())) {
            wire.set((request, upstream) -> {
                if (request.hasNext() && steps.incrementAndGet() == 2) {
                    other.admin()
                            .replacePeer(
                                    "a", fresh.server().pin(), stolen.server().pin());
                }
                return upstream.send(request);
            });

            assertThrows(SigningException.class, () -> client.refresh("k"));
        }

        assertTrue(other.admin().audit().stream().anyMatch(row -> row.detail().contains("identity replaced")));
        assertEquals(1, client.key("k").generation());
    }

    @ParameterizedTest
    @Tag("heavy")
    @EnumSource(names = {"COMMIT", "RETIRE_PARENT"})
    void resharingThatWasCutShort_endsWithTheRefreshAfterADealerIsReplaced(BodyCase lost) throws IOException {
        start();
        client.createKey("k", FROST);
        ResharePlan plan = client.planReshare("k", ReshareSpec.of(FROST.parties(), 2));
        stolen.admin().approvePlan(plan.text());
        other.admin().approvePlan(plan.text());
        Error.Builder refusal = Error.newBuilder().setCode(Error.Code.UNAVAILABLE);
        try (Interceptor wire = new Interceptor(folder.resolve("home"), "b", other.serverDir())) {
            wire.set((request, upstream) -> request.getBodyCase() == lost
                    ? Response.newBuilder().setError(refusal).build()
                    : upstream.send(request));
            assertThrows(SigningException.class, () -> client.reshare("k", plan.text()));
        }
        client.changeAddress("b", other.server().address());
        Rig fresh = replace(stolen, "fresh");
        other.admin().replacePeer("a", fresh.server().pin(), stolen.server().pin());
        client.replaceServerIdentity("a", token(fresh));

        client.refresh("k");

        assertEquals(3, client.key("k").generation());
        assertEquals(List.of(), client.key("k").serversWithOldShares());
        assertSigns(client.key("k"));
    }

    @Test
    @Tag("heavy")
    void keyOfTheFirstRelease_keepsItsUser_andTakesANewOne() throws IOException {
        stolen = Rig.released(folder.resolve("released"));
        rigs.add(stolen);
        client = stolen.client();
        SigningKey key = client.key("dkls-P-256");
        SigningClient earlier = stolen.enrol("earlier");
        client.grant(key.name(), earlier.identity());
        earlier.accept("alice/" + key.name(), key.fingerprint());
        Rig fresh = replace(stolen, "fresh");
        client.replaceServerIdentity("s0", token(fresh));
        earlier.replaceServerIdentity("default", fresh.admin().invite("earlier"));
        SigningClient later = fresh.enrol("later");

        error(ErrorCode.REFUSED, () -> earlier.refresh(key.name()), "suspended");
        client.grant(key.name(), earlier.identity());
        earlier.accept("alice/" + key.name(), key.fingerprint());
        client.grant(key.name(), later.identity());
        later.accept("alice/" + key.name(), key.fingerprint());
        client.refresh(key.name());

        for (SigningClient user : List.of(client, earlier, later)) {
            assertEquals(key.publicKey(), user.key(key.name()).publicKey());
            assertSigns(user.key(key.name()));
        }
        assertSigns(client.key("lindell-P-256"));
    }

    @Test
    @Tag("heavy")
    void keyThatListsAFormerPin_comesBackByItsRecoveryKey_andIsReshared() throws IOException {
        start();
        client.recovery().createKey(folder.resolve("recovery"), (name, failure) -> {
            throw failure;
        });
        SigningKey key = client.createKey("k", FROST);
        ResharePlan early = client.planReshare("k", ReshareSpec.of(FROST.parties(), 2));
        stolen.admin().approvePlan(early.text());
        other.admin().approvePlan(early.text());
        Rig fresh = replace(stolen, "fresh");
        other.admin().replacePeer("a", fresh.server().pin(), stolen.server().pin());
        assertThrows(SigningException.class, () -> client.reshare("k", early.text()));
        SigningClient next = fresh.open(folder.resolve("next"));
        next.enroll(token(fresh), "a");
        next.enroll(token(other), "b");

        assertSigns(next.recovery().recover("k", Files.readAllBytes(folder.resolve("recovery"))));
        ResharePlan plan = next.planReshare("k", ReshareSpec.of(FROST.parties(), 2));
        fresh.admin().approvePlan(plan.text());
        other.admin().approvePlan(plan.text());
        assertEquals(List.of(), next.reshare("k", plan.text()));

        other.stopServer();
        assertEquals(key.publicKey(), next.key("k").publicKey());
        assertSigns(next.key("k"));
    }
}
