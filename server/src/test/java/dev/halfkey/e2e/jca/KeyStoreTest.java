package dev.halfkey.e2e.jca;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.halfkey.Curve;
import dev.halfkey.client.SigningKey;
import dev.halfkey.e2e.Rig;
import dev.halfkey.jca.HalfkeyProvider;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.InvalidParameterException;
import java.security.Key;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.PrivateKey;
import java.security.ProviderException;
import java.security.UnrecoverableKeyException;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class KeyStoreTest extends ProviderFixture {
    private static final char[] OTHER = "another passphrase".toCharArray();

    private KeyStore store;

    @BeforeAll
    void loadStore() throws Exception {
        store = load();
    }

    @Test
    void load_wrongPassphraseOrFolder_saysWhich() throws Exception {
        KeyStore fresh = KeyStore.getInstance("Halfkey");

        IOException wrong = assertRefused(IOException.class, "passphrase", () -> fresh.load(null, OTHER));
        assertInstanceOf(UnrecoverableKeyException.class, wrong.getCause());
        assertRefused(IOException.class, "no home at", () -> load(provider("-absent")));
        assertRefused(InvalidParameterException.class, "'imprt'", () -> provider(",imprt"));
    }

    @Test
    void load_noPassphrase_staysLockedUntilGetKeyBringsOne() throws Exception {
        assumeTrue(System.getenv("HALFKEY_PASSPHRASE") == null);
        create("late");
        KeyStore locked = KeyStore.getInstance("Halfkey");
        locked.load(null, null);

        assertRefused(ProviderException.class, "locked", locked::size);
        assertThrows(UnrecoverableKeyException.class, () -> locked.getKey("late", OTHER));
        assertEquals(store.getKey("late", null), locked.getKey("late", PASSPHRASE));
    }

    @Test
    void load_homeWithACommaInItsName_isFound() throws Exception {
        create("comma");
        Path home = Files.createSymbolicLink(folder.resolve("keys, old"), rig.home());

        assertTrue(load(new HalfkeyProvider().configure(home + ",timeout=5")).isKeyEntry("comma"));
    }

    @Test
    void store_toTheLoadedFile_leavesItAsItWas() throws Exception {
        KeyStore overFile = KeyStore.getInstance("Halfkey");
        overFile.load(new ByteArrayInputStream(MESSAGE), PASSPHRASE);
        ByteArrayOutputStream same = new ByteArrayOutputStream();
        ByteArrayOutputStream fresh = new ByteArrayOutputStream();

        overFile.store(same, PASSPHRASE);
        store.store(fresh, null);

        assertArrayEquals(MESSAGE, same.toByteArray());
        assertNotEquals(0, fresh.size());
    }

    @Test
    void store_underAnotherPassword_isRefusedAndDeletesNothing() throws Exception {
        create("kept");
        KeyStore own = load();
        own.deleteEntry("kept");

        assertRefused(IOException.class, "cannot change", () -> own.store(null, OTHER));
        assertTrue(load().isKeyEntry("kept"));
    }

    @Test
    void listing_spendsNoSignature() throws Exception {
        SigningKey key = create("listed");

        assertTrue(Collections.list(store.aliases()).contains("listed"));
        assertTrue(store.entryInstanceOf("listed", KeyStore.PrivateKeyEntry.class));
        assertEquals(key.created(), store.getCreationDate("listed").toInstant());
        assertEquals(HalfkeyProvider.privateKey(key), store.getKey("listed", null));
        assertNull(store.getCertificateAlias(authority.intermediate));
        assertNull(store.getKey("no such alias", null));
        assertEquals(0, signaturesBy("listed"));
    }

    @Test
    void getCertificate_noneStored_selfSignsOnceForGood() throws Exception {
        for (Curve curve : List.of(Curve.P384, Curve.ED25519)) {
            SigningKey key = create("own-" + curve, curve);
            X509Certificate certificate = (X509Certificate) store.getCertificate(key.name());

            certificate.verify(key.publicKey());
            certificate.checkValidity();
            assertEquals(
                    "CN=" + key.name(), certificate.getIssuerX500Principal().getName());
            assertEquals(certificate, ((KeyStore.PrivateKeyEntry) load().getEntry(key.name(), null)).getCertificate());
            assertEquals(key.name(), store.getCertificateAlias(certificate));
            assertEquals(1, signaturesBy(key.name()));
            assertEquals(List.of(), key.certificates());
        }
    }

    @Test
    void getCertificate_homeThatCannotBeWritten_selfSignsOncePerLoad() throws Exception {
        SigningKey key = create("read-only");
        // A file where the locks belong stops every write, even for a user whom permissions do not.
        Path locks = rig.home().resolve("locks");
        Path aside = Files.move(locks, folder.resolve("locks"));
        try {
            Files.createFile(locks);
            store.getCertificate("read-only").verify(key.publicKey());
            store.getCertificate("read-only").verify(key.publicKey());
            assertEquals(1, signaturesBy("read-only"));
        } finally {
            Files.delete(locks);
            Files.move(aside, locks);
        }
    }

    @Test
    void getCertificate_keyThatCannotSign_givesAStandInAndDoesNotKeepIt() throws Exception {
        SigningKey key = create("frozen");
        rig.admin().disable(Rig.CLIENT, "frozen");

        X509Certificate standIn = (X509Certificate) store.getCertificate("frozen");
        rig.admin().enable(Rig.CLIENT, "frozen");

        assertEquals(key.publicKey(), standIn.getPublicKey());
        assertTrue(standIn.getIssuerX500Principal().getName().contains("stand-in"));
        load().getCertificate("frozen").verify(key.publicKey());
    }

    @Test
    void damagedKey_failsAloneAndByName() throws Exception {
        create("damaged");
        SigningKey sound = create("sound");
        Files.write(rig.home().resolve("keys/damaged.key"), MESSAGE);

        assertFalse(Collections.list(store.aliases()).contains("damaged"));
        assertRefused(UnrecoverableKeyException.class, "damaged.key", () -> store.getKey("damaged", null));
        assertSigns(store, "sound", sound.publicKey());
    }

    @Test
    void setKeyEntry_chainInAnyOrder_isStoredLeafFirst() throws Exception {
        SigningKey key = create("chained");
        X509Certificate[] chain = authority.issue(key.publicKey());

        store.setKeyEntry(
                "chained", store.getKey("chained", null), OTHER, new Certificate[] {chain[2], chain[0], chain[1]});

        assertArrayEquals(chain, store.getCertificateChain("chained"));
        assertEquals(List.of(chain), key.certificates());
    }

    @Test
    void setKeyEntry_leafForAnotherKey_isRefused() throws Exception {
        SigningKey key = certified("mismatch", Curve.P256);
        List<X509Certificate> before = key.certificates();
        Certificate[] others = authority.issue(Authority.wholeKey("EC").getPublic());

        assertRefused(
                KeyStoreException.class,
                "another public key",
                () -> store.setKeyEntry("mismatch", store.getKey("mismatch", null), null, others));
        assertEquals(before, key.certificates());
    }

    @Test
    void setKeyEntry_onlyToSetAKeyPassword_isRefused() throws Exception {
        create("password");
        Key key = store.getKey("password", null);
        Certificate[] chain = store.getCertificateChain("password");

        assertRefused(KeyStoreException.class, "no password", () -> store.setKeyEntry("password", key, OTHER, chain));
    }

    @Test
    void setKeyEntry_derivedKey_isRefused() throws Exception {
        SigningKey child = create("parent").derive("m/1");
        PrivateKey key = HalfkeyProvider.privateKey(child);
        Certificate[] chain = authority.issue(child.publicKey());

        assertRefused(KeyStoreException.class, "derived", () -> store.setKeyEntry("child", key, null, chain));
    }

    @Test
    void trustedCertificate_underAnyAlias_lastsUntilDeleted() throws Exception {
        String alias = "../Test Root [2026]";
        store.setCertificateEntry(alias, authority.root);

        KeyStore again = load();
        assertTrue(again.isCertificateEntry(alias));
        assertEquals(authority.root, again.getCertificate(alias));
        assertEquals(alias, again.getCertificateAlias(authority.root));
        assertNull(again.getCertificateChain(alias));
        again.deleteEntry(alias);
        assertFalse(Collections.list(store.aliases()).contains(alias));
    }

    @Test
    void changeAlias_keepsTheKeyAndItsName() throws Exception {
        SigningKey key = create("before");

        store.setEntry("After all", store.getEntry("before", null), null);
        store.deleteEntry("before");
        store.store(null, null);

        KeyStore again = load();
        assertFalse(again.containsAlias("before"));
        assertSigns(again, "After all", key.publicKey());
        assertEquals(List.of("After all"), rig.client().key("before").aliases());
        assertEquals(List.of(), key.certificates());
    }

    @Test
    void deleteThenSet_keepsTheKey() throws Exception {
        SigningKey key = create("cycled");
        for (List<String> step : List.of(List.of("cycled", "cycled"), List.of("cycled", "moved"))) {
            KeyStore.Entry entry = store.getEntry(step.get(0), null);
            store.deleteEntry(step.get(0));
            assertFalse(store.containsAlias(step.get(0)));
            store.setEntry(step.get(1), entry, null);
            store.store(null, null);

            assertSigns(store, step.get(1), key.publicKey());
        }
    }

    @Test
    void delete_lastAlias_erasesTheKeyOnlyAtStore() throws Exception {
        create("doomed");

        store.deleteEntry("doomed");
        assertTrue(keysOnServer().contains("doomed"));
        store.store(null, null);

        assertFalse(keysOnServer().contains("doomed"));
        assertFalse(store.containsAlias("doomed"));
    }

    @Test
    void delete_nameGoesToANewKeyBeforeStore_sparesThatKey() throws Exception {
        create("reused");
        store.deleteEntry("reused");
        rig.client().delete("reused");
        SigningKey successor = create("reused");

        store.store(null, null);

        assertSigns(store, "reused", successor.publicKey());
    }

    @Test
    void overwritingAKey_isRefused() throws Exception {
        SigningKey first = create("first");
        certified("second", Curve.P256);
        KeyStore.Entry second = store.getEntry("second", null);

        assertRefused(KeyStoreException.class, "destroy", () -> store.setEntry("first", second, null));
        assertRefused(KeyStoreException.class, "destroy", () -> store.setCertificateEntry("first", authority.root));
        assertSigns(store, "first", first.publicKey());
    }

    @Test
    void newKeyNamedLikeAnAlias_doesNotTakeItOver() throws Exception {
        SigningKey aliased = certified("z-aliased", Curve.P256);
        store.setEntry("contested", store.getEntry("z-aliased", null), null);
        SigningKey named = create("contested");

        KeyStore again = load();
        assertSigns(again, "contested", aliased.publicKey());
        assertSigns(again, "contested~", named.publicKey());
    }

    @Test
    void key_outlivesItsKeyStore() throws Exception {
        create("orphaned");
        PrivateKey key = (PrivateKey) load().getKey("orphaned", null);
        System.gc();

        sign("SHA256withECDSA", key, MESSAGE);

        assertEquals(1, signaturesBy("orphaned"));
    }
}
