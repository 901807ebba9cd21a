package dev.halfkey.e2e;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.KeySpec;
import dev.halfkey.SigningException;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.server.MasterKeySource;
import dev.halfkey.server.ServerAdmin;
import dev.halfkey.server.SigningServer;
import dev.halfkey.server.internal.store.MasterKeyFile;
import dev.halfkey.server.internal.store.MasterKeyFile.Form;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.testing.Independent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

class MasterKeySourceTest {
    @TempDir
    Path dir;

    private final Kms kms = new Kms();

    @Test
    void runningNode_readsAStagedKey_whileTheKmsIsDown() throws IOException {
        String url = Backend.POSTGRES.create();
        Path one = dir.resolve("one");
        Path two = Files.createDirectory(dir.resolve("two"));
        try (ServerAdmin admin = ServerAdmin.open(one, url, kms)) {
            copyKeyFile(one, two);
            try (SigningServer node = SigningServer.builder(two)
                            .database(url)
                            .masterKeySource(kms)
                            .listen("127.0.0.1:0")
                            .start();
                    SigningClient client = SigningClient.open(dir.resolve("home"), "passphrase".toCharArray())) {
                client.enroll(node.admin().invite("alice"));
                SigningKey key = client.createKey("k", KeySpec.of(Curve.ED25519));
                kms.down = true;

                admin.stageMasterKey();
                copyKeyFile(one, two);
                admin.rotateMasterKey();

                byte[] message = {1};
                Independent.assertSigned(Curve.ED25519, key.publicKey(), message, key.sign(message));
                client.createKey("later", KeySpec.of(Curve.ED25519));
                assertEquals(2, admin.keys().size());
                assertEquals(Form.WRAPPED, new MasterKeyFile(one).form());
            }
        }
        fails(ErrorCode.UNAVAILABLE, "the KMS is down", () -> ServerAdmin.open(one, url, kms));
    }

    @Test
    void processThatOpenedThePlainFile_cannotWriteItBack() {
        try (ServerAdmin earlier = ServerAdmin.open(dir);
                ServerAdmin admin = ServerAdmin.open(dir)) {
            admin.protectMasterKey(kms);

            fails(ErrorCode.WRONG_PASSPHRASE, "outside key source", earlier::rotateMasterKey);
            fails(ErrorCode.WRONG_PASSPHRASE, "outside key source", earlier::removeMasterKeyProtection);
            admin.rotateMasterKey();
            assertEquals(Form.WRAPPED, new MasterKeyFile(dir).form());

            admin.protectMasterKey(MasterKeySource.passphrase("open sesame".toCharArray()));
            fails(ErrorCode.WRONG_PASSPHRASE, "under a passphrase", () -> ServerAdmin.open(dir, null, kms));
            admin.removeMasterKeyProtection();
            fails(ErrorCode.WRONG_PASSPHRASE, "not protected", () -> ServerAdmin.open(dir, null, kms));
            earlier.rotateMasterKey();
        }
    }

    private static void fails(ErrorCode code, String words, Executable work) {
        SigningException failure = assertThrows(SigningException.class, work);
        assertEquals(code, failure.code());
        assertTrue(failure.getMessage().contains(words), failure.getMessage());
    }

    private static void copyKeyFile(Path from, Path to) throws IOException {
        Files.copy(from.resolve("master.key"), to.resolve("master.key"), StandardCopyOption.REPLACE_EXISTING);
    }

    /** Keeps each key, and gives its number. */
    private static final class Kms implements MasterKeySource {
        private final List<byte[]> keys = new ArrayList<>();
        volatile boolean down;

        @Override
        public byte[] wrap(byte[] dataKey) {
            keys.add(dataKey.clone());
            return new byte[] {(byte) (keys.size() - 1)};
        }

        @Override
        public byte[] unwrap(byte[] wrapped) throws IOException {
            if (down) {
                throw new IOException("the KMS is down");
            }
            return keys.get(wrapped[0]).clone();
        }
    }
}
