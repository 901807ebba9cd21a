package dev.halfkey.e2e;

import static dev.halfkey.e2e.GrantsTest.assertRefused;
import static dev.halfkey.e2e.Signing.P256;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.proto.server.KeyControls;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.server.SigningPolicy;
import dev.halfkey.server.SigningServer;
import dev.halfkey.server.internal.admin.Control;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.GrantTable;
import dev.halfkey.server.internal.store.Grants;
import dev.halfkey.server.internal.store.KeyId;
import dev.halfkey.server.internal.store.KeyTable;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.internal.store.Store;
import dev.halfkey.server.testing.Rows;
import dev.halfkey.testing.Expect;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The server's checks on a grant that a later check would hide, or that no ordinary use reaches. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class GrantGuardsTest {
    private final AtomicInteger keys = new AtomicInteger();
    private Path folder;
    private Rig rig;
    private Store store;
    private Interceptor ownerWire;
    private SigningClient alice;
    private SigningClient ci;
    private String name;
    private SigningKey key;

    @BeforeAll
    void start(@TempDir Path temporary) throws IOException {
        folder = temporary;
        rig = new Rig(folder);
        store = Store.open(rig.serverDir(), null);
        alice = rig.client();
        ci = rig.enrol("ci");
        ownerWire = Interceptor.of(rig);
    }

    @AfterAll
    void stop() throws IOException {
        ownerWire.close();
        store.close();
        rig.close();
    }

    @BeforeEach
    void createKey() {
        ownerWire.set(Interceptor.Rule.HONEST);
        name = "key" + keys.incrementAndGet();
        key = alice.createKey(name, P256);
    }

    @Test
    void revokedUser_isNeitherGrantedAKeyNorHandedItsShare() {
        alice.grant(name, ci.identity());
        rig.admin().revoke("ci");
        try {
            assertNotHanded("is revoked");
            assertRefused("is revoked", () -> ci.ping("default"));
            assertRefused("may be revoked", () -> alice.grant(name, ci.identity()));
        } finally {
            ci.enroll(rig.admin().invite("ci"));
        }
    }

    @Test
    void suspendedGrant_isNotHandedToItsUser() {
        alice.grant(name, ci.identity());
        store.database().change(Scope.ALL, sql -> {
            SharingRow waiting = SharingTable.named(sql, "ci", "alice/" + name).orElseThrow();
            Grants.put(
                    sql,
                    waiting,
                    Grants.find(sql, waiting).orElseThrow().toBuilder().setOwnerPin(Rows.PIN));
        });

        assertNotHanded("suspended");
    }

    @Test
    void nodeThatRefusesGrants_handsOutNoShare() {
        alice.grant(name, ci.identity());
        SigningServer.Builder strict = SigningServer.builder(rig.serverDir())
                .listen(rig.server().address())
                .policy(request -> SigningPolicy.Decision.allow());
        rig.stopServer();
        SigningServer node = strict.start();
        try (node) {
            assertNotHanded("allowGrants");
        } finally {
            rig.restartServer();
        }
    }

    @Test
    void nameThatAnotherCopyOfTheHomeHasTaken_isNotGivenToAGrant() throws IOException {
        rig.open(Signing.copy(folder.resolve("ci"), folder.resolve(name))).createKey(name, P256);
        alice.grant(name, ci.identity());

        Expect.error(ErrorCode.ALREADY_EXISTS, () -> ci.accept("alice/" + name, key.fingerprint()), "another name");
    }

    @Test
    void unlockedKey_isGrantedOnlyAfterItsRefresh() {
        changeControls(controls -> controls.setEpoch(1).setMinEpoch(1));

        Expect.error(ErrorCode.LOCKED, () -> alice.grant(name, ci.identity()), "only after a refresh");
        alice.refresh(name);
        Signing.assertSigns(ci.accept(alice.grant(name, ci.identity()).key(), key.fingerprint()));
    }

    @Test
    void grant_duringWhichTheKeyWasLockedAndUnlocked_isNotStored() {
        ownerWire.set((request, server) -> {
            if (request.hasNext()) {
                changeControls(controls -> controls.setEpoch(controls.getEpoch() + 1));
            }
            return server.send(request);
        });

        Expect.error(ErrorCode.ABORTED, () -> alice.grant(name, ci.identity()));
        assertEquals(Map.of(), rig.admin().key("alice", name).users());
    }

    @Test
    void keyWithAThousandUsers_getsNoMore() {
        store.database().change(Scope.ALL, sql -> {
            SharingRow owners = Control.find(sql, "alice", name);
            for (int i = 1; i < 1000; i++) {
                SharingTable.insert(
                        sql, owners.toBuilder().setClient("user" + i).build());
            }
        });

        assertRefused("limit of 1000 users", () -> alice.grant(name, ci.identity()));
    }

    @Test
    void idOfAnEndedGrant_cannotBeANewKeys() {
        AtomicReference<Response> answer = new AtomicReference<>();
        ownerWire.set((request, server) -> {
            if (!request.hasCreate()) {
                return server.send(request);
            }
            SharingId id = new SharingId("alice", request.getCreate().getKey().getId());
            store.database().change(Scope.ALL, sql -> GrantTable.putEnded(sql, id, id.asFirstSharing()));
            answer.set(server.send(request));
            return answer.get();
        });

        assertThrows(SigningException.class, () -> alice.createKey(name + "-new", P256));
        assertEquals(Code.FENCED, answer.get().getError().getCode());
    }

    @Test
    void nameOfAnOwnedKey_isTaken_thoughItsFirstSharingHasNoShares() {
        ci.accept(alice.grant(name, ci.identity()).key(), key.fingerprint(), name + "-mine");
        store.database().change(Scope.ALL, sql -> {
            SharingTable.lock(sql, Control.find(sql, "alice", name), "test");
        });
        rig.admin().setOwner("alice", name, "ci");
        ci.ungrant(name + "-mine", "alice");

        Expect.error(ErrorCode.ALREADY_EXISTS, () -> ci.createKey(name, P256));
    }

    /** A restore that is under way can have brought back one user's sharing, and not yet the owner's. */
    @Test
    void nameOfAnOwnedKey_isTaken_thoughItsOwnerHasNoSharingEither() {
        store.database().change(Scope.ALL, sql -> {
            SharingRow first = Control.find(sql, "alice", name);
            SharingId id = SharingId.of(first);
            GenerationTable.of(sql, id).forEach(row -> GenerationTable.erase(sql, id, row.getGeneration()));
            KeyTable.setOwner(sql, KeyId.of(first), "ci", name);
        });

        Expect.error(ErrorCode.ALREADY_EXISTS, () -> ci.createKey(name, P256));
    }

    private void assertNotHanded(String words) {
        assertRefused(words, () -> ci.accept("alice/" + name, key.fingerprint()));
        Expect.error(ErrorCode.NOT_FOUND, () -> ci.key(name));
    }

    private void changeControls(UnaryOperator<KeyControls.Builder> change) {
        store.database().change(Scope.ALL, sql -> {
            SharingRow row = Control.find(sql, "alice", name);
            KeyTable.setControls(
                    sql, row, change.apply(row.getControls().toBuilder()).build());
        });
    }
}
