package dev.halfkey.e2e;

import static dev.halfkey.e2e.Signing.assertSigns;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.KeySpec;
import dev.halfkey.client.ClientOptions;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.client.internal.store.DurableDisk;
import dev.halfkey.client.internal.store.Home;
import dev.halfkey.client.internal.store.PassphraseProtection;
import dev.halfkey.client.spi.ShareStore;
import dev.halfkey.e2e.jca.Authority;
import dev.halfkey.proto.store.KeyRecord;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.testing.Expect;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A home in PostgreSQL, behind a pool of one connection. */
class DatabaseHomeTest {
    private static final KeySpec SPEC = KeySpec.of(Curve.ED25519);
    private static final char[] PASSPHRASE = Rig.PASSPHRASE.toCharArray();
    private static final String HOME = "wallet";

    private static Rig rig;

    @TempDir
    Path folder;

    private final String url = Backend.POSTGRES.create();
    private final CountingPool pool = new CountingPool(url);
    private final SigningClient client = pool.open(HOME);
    private SigningKey key;

    @BeforeAll
    static void startServer(@TempDir Path shared) {
        rig = new Rig(shared);
    }

    @AfterAll
    static void stopServer() {
        rig.close();
    }

    @BeforeEach
    void enrol() {
        client.enroll(rig.admin().invite(folder.getFileName().toString()));
        key = client.createKey("k", SPEC);
    }

    @AfterEach
    void close() {
        client.close();
        pool.close();
    }

    @Test
    void backupAndRestore_moveAHomeToAFolderAndBack() throws Exception {
        SigningKey web = client.createKey("web", Signing.P256);
        X509Certificate[] chain = new Authority().issue(web.publicKey());
        web.storeCertificates(chain[0].getEncoded());
        client.backup(folder.resolve("out"), PASSPHRASE);

        SigningClient inFolder = rig.open(folder.resolve("home"));
        inFolder.restore(folder.resolve("out"), PASSPHRASE);
        inFolder.refresh("web");
        inFolder.backup(folder.resolve("back"), PASSPHRASE);

        try (SigningClient moved = pool.open("moved")) {
            moved.restore(folder.resolve("back"), PASSPHRASE);
            assertEquals(
                    List.of("k", "web"),
                    moved.keys().stream().map(SigningKey::name).toList());
            assertEquals(List.of(chain[0]), moved.key("web").certificates());
            assertSigns(moved.key("web"));
        }
    }

    @Test
    void delete_leavesNoRowOfTheKey() {
        client.delete("k");

        Expect.error(ErrorCode.NOT_FOUND, () -> client.key("k"), "table shares (home 'wallet')");
        assertEquals("0", Backend.query(url, "SELECT count(*) FROM shares WHERE name = 'k'"));
    }

    @Test
    void distrust_recordedByAnotherClient_stopsSigningUntilItIsLifted() {
        assertSigns(key);
        try (Home other = openHome(pool.store(HOME))) {
            other.servers()
                    .write(
                            "default",
                            other.servers().readAll().get(0).toBuilder()
                                    .setDistrust("x")
                                    .build());
        }

        Expect.error(ErrorCode.DISTRUSTED, () -> assertSigns(key));
        client.trust("default");
        assertSigns(key);
    }

    @Test
    void threads_onOneConnection_createRefreshAndSign() throws Exception {
        List<Callable<Object>> tasks = IntStream.range(0, 4)
                .<Callable<Object>>mapToObj(i -> () -> {
                    client.refresh("k");
                    return assertSigns(client.createKey("own" + i, SPEC));
                })
                .toList();
        Signing.together(tasks);

        assertEquals(5, client.key("k").generation());
        assertSigns(key);
    }

    @Test
    void holderOfAnExpiredLock_canNeitherOverwriteNorEraseANewerRecord() {
        try (Home stalled = openHome(pool.store(HOME))) {
            stalled.locks().forKey("k", () -> {
                KeyRecord old = stalled.keys().read("k").orElseThrow();
                Backend.execute(null, url, "UPDATE shares SET expires_millis = 1 WHERE kind = 'lock:key'");
                client.refresh("k");

                // Seeing the newer record does not make the older one safe to write.
                stalled.keys().read("k");
                Expect.error(ErrorCode.BUSY, () -> stalled.keys().write("k", old), "Nothing was overwritten");
                return Expect.error(ErrorCode.BUSY, () -> stalled.keys().erase("k"));
            });
        }

        assertSigns(client.key("k"));
    }

    @Test
    void damagedRow_isSetAsideAndRepairedByARestore() {
        client.backup(folder.resolve("backup"), PASSPHRASE);
        Backend.execute(null, url, "UPDATE shares SET content = 'cut' WHERE kind = 'key'");
        Expect.error(ErrorCode.DAMAGED_STORE, () -> client.key("k"), "'k' in table shares");

        client.restore(folder.resolve("backup"), PASSPHRASE);

        assertSigns(client.key("k"));
        assertEquals("1", Backend.query(url, "SELECT count(*) FROM shares WHERE kind LIKE 'key.damaged-%'"));
    }

    @Test
    void outage_isRetryableAndNotTakenForDamage() {
        Backend.execute(null, url, "ALTER TABLE shares RENAME TO away");
        Expect.error(ErrorCode.UNAVAILABLE, () -> assertSigns(key), "table shares", "does not exist");
        Expect.error(ErrorCode.UNAVAILABLE, () -> client.backup(folder.resolve("backup"), PASSPHRASE));
        assertFalse(Files.exists(folder.resolve("backup")));

        Backend.execute(null, url, "ALTER TABLE away RENAME TO shares");
        assertSigns(key);
    }

    @Test
    void enrol_intoAStoreThatCannotBeWritten_keepsTheToken() {
        String token = rig.admin().invite("late");
        try (SigningClient late = pool.open("late")) {
            Backend.execute(null, url, "ALTER TABLE shares ADD CONSTRAINT closed CHECK (home <> 'late')");
            Expect.error(ErrorCode.UNAVAILABLE, () -> late.enroll(token));

            Backend.execute(null, url, "ALTER TABLE shares DROP CONSTRAINT closed");
            assertEquals("default", late.enroll(token).name());
        }
    }

    @Test
    void hundredThousandKeys_costNoMoreStatementsThanOne() throws IOException {
        int few = statementsToOpenCreateAndSign("first");
        Backend.execute(
                null,
                url,
                "INSERT INTO shares SELECT 'wallet', 'key', 'customer' || n, 'x' FROM generate_series(1, 100000) n");

        assertEquals(few, statementsToOpenCreateAndSign("second"));
        assertEquals(100_003, pool.store(HOME).names("key").size());
    }

    @Test
    void warmSignature_readsOnlyItsKeyAndItsServer() {
        assertSigns(key);
        pool.statements.clear();
        assertSigns(key);

        assertEquals(2, pool.statements.size(), pool.statements::toString);
        pool.statements.forEach(sql -> assertTrue(sql.startsWith("SELECT") && sql.endsWith("name = ?"), sql));
    }

    private int statementsToOpenCreateAndSign(String name) {
        ShareStore real = pool.store(HOME);
        List<Object> listed = new ArrayList<>();
        ShareStore watched = (ShareStore) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {ShareStore.class}, (self, method, arguments) -> {
                    if (method.getName().equals("names")) {
                        listed.add(arguments[0]);
                    }
                    return method.invoke(real, arguments);
                });
        pool.statements.clear();
        try (SigningClient fresh = SigningClient.open(watched, PASSPHRASE, ClientOptions.defaults())) {
            fresh.createKey(name, SPEC);
            assertSigns(fresh.key(name));
            Expect.error(ErrorCode.NOT_FOUND, () -> fresh.key("absent"));
        }
        assertFalse(listed.contains("key"));
        // How often a lock is renewed depends on the machine's speed.
        return (int) pool.statements.stream()
                .filter(sql -> !sql.contains("SET expires_millis = ?"))
                .count();
    }

    static Home openHome(ShareStore store) {
        SecureRandom random = new SecureRandom();
        return new Home(store, new PassphraseProtection(PASSPHRASE, random), new DurableDisk(), random);
    }
}
