package dev.halfkey.e2e.jca;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.client.SigningKey;
import dev.halfkey.client.internal.store.Disk;
import dev.halfkey.client.internal.store.Home;
import dev.halfkey.e2e.Signing;
import dev.halfkey.jca.HalfkeyProvider;
import dev.halfkey.proto.store.KeyRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.security.KeyStore;
import java.security.SecureRandom;
import java.security.cert.Certificate;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a KeyStore reads again, and what it does not. */
class LargeKeyStoreTest extends ProviderFixture {
    /** More than a client keeps in memory. */
    private static final int COPIES = 4500;

    /** Every file is blanked without a trace in its size or time, so each one that is read again drops out. */
    @Test
    void sizeAndMissingAlias_readNoKeyFileTwice() throws Exception {
        Certificate foreign = authority.issue(create("model", Curve.ED25519).publicKey())[0];
        Path large = folder.resolve("large");
        Signing.copy(rig.home(), large);
        try (Home home = new Home(large, PASSPHRASE, new UnsyncedDisk(), new SecureRandom())) {
            KeyRecord model = home.keys().read("model").orElseThrow();
            for (int i = 0; i < COPIES; i++) {
                home.keys().write("k" + i, model.toBuilder().setName("k" + i).build());
            }
        }
        KeyStore store = load(new HalfkeyProvider().configure(large.toString()));
        int size = store.size();
        for (Path file : list(large.resolve("keys"))) {
            FileTime written = Files.getLastModifiedTime(file);
            Files.write(file, new byte[(int) Files.size(file)], StandardOpenOption.WRITE);
            Files.setLastModifiedTime(file, written);
        }

        assertTrue(size > COPIES);
        assertFalse(store.containsAlias("missing"));
        assertNull(store.getCertificateAlias(foreign));
        assertEquals(size, store.size());
    }

    @Test
    void changeByAnotherClient_showsAtOnce() throws Exception {
        create("first", Curve.ED25519);
        Files.setLastModifiedTime(rig.home().resolve("keys"), FileTime.fromMillis(0));
        KeyStore store = load();
        int size = store.size();

        create("second", Curve.ED25519);
        assertEquals(size + 1, store.size());

        // A coarse clock gives the folder the same time after a second change.
        FileTime recent = FileTime.fromMillis(System.currentTimeMillis() + 60_000);
        Files.setLastModifiedTime(rig.home().resolve("keys"), recent);
        assertEquals(size + 1, store.size());
        rig.client().delete("second");
        Files.setLastModifiedTime(rig.home().resolve("keys"), recent);
        assertEquals(size, store.size());
    }

    @Test
    void damagedTrustedCertificate_leavesTheKeysUsable() throws Exception {
        SigningKey key = create("healthy", Curve.ED25519);
        load().setCertificateEntry("root", authority.issue(key.publicKey())[0]);
        Path file = list(rig.home().resolve("certificates")).get(0);
        Files.writeString(file, "damaged");
        try {
            KeyStore store = load();

            assertSigns(store, "healthy", key.publicKey());
            assertFalse(store.containsAlias("root"));
        } finally {
            Files.delete(file);
        }
    }

    private static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        }
    }

    private static final class UnsyncedDisk implements Disk {
        @Override
        public void write(Path file, byte[] content) throws IOException {
            Files.write(file, content);
        }

        @Override
        public void erase(Path file) throws IOException {
            Files.delete(file);
        }
    }
}
