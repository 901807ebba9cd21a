package dev.halfkey.e2e.recipes;

import static dev.halfkey.e2e.Signing.assertSigns;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.halfkey.Curve;
import dev.halfkey.KeySpec;
import dev.halfkey.client.ClientOptions;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.spi.Connector;
import dev.halfkey.client.spi.JdbcShareStore;
import dev.halfkey.client.spi.KeySource;
import dev.halfkey.client.spi.ShareStore;
import dev.halfkey.e2e.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.util.List;
import javax.crypto.Cipher;
import javax.crypto.KeyGenerator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.sqlite.SQLiteDataSource;

/** The Java of docs/java-spi.md. */
class JavaApiSeamsTest {
    private final char[] passphrase = Rig.PASSPHRASE.toCharArray();
    private Rig rig;
    private Path home;
    private String token;

    /** Stands in for a key management service. */
    private record Kms(Key key) {
        byte[] encrypt(byte[] plain) throws IOException {
            return run(Cipher.ENCRYPT_MODE, plain);
        }

        byte[] decrypt(byte[] wrapped) throws IOException {
            return run(Cipher.DECRYPT_MODE, wrapped);
        }

        private byte[] run(int mode, byte[] input) throws IOException {
            try {
                Cipher cipher = Cipher.getInstance("AES/KW/NoPadding");
                cipher.init(mode, key);
                return cipher.doFinal(input);
            } catch (GeneralSecurityException e) {
                throw new IOException(e);
            }
        }
    }

    @BeforeEach
    void start(@TempDir Path folder) {
        rig = new Rig(folder);
        home = folder.resolve("home");
        token = rig.admin().invite("app");
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    @Test
    void database_keepsTheHome() {
        SQLiteDataSource dataSource = new SQLiteDataSource();
        dataSource.setUrl("jdbc:sqlite:" + home + ".db");
        // snippet: database
        ShareStore store = JdbcShareStore.of(dataSource, "shares", "wallets").createTable();
        try (SigningClient client = SigningClient.open(store, passphrase, ClientOptions.defaults())) {
            client.enroll(token);
            client.createKey("customer-17", KeySpec.of(Curve.SECP256K1));
        }
        // end snippet
        try (SigningClient client = SigningClient.open(store, passphrase, ClientOptions.defaults())) {
            assertSigns(client.key("customer-17"));
        }
    }

    @Test
    void keySource_opensTheHome() throws GeneralSecurityException {
        Kms kms = new Kms(KeyGenerator.getInstance("AES").generateKey());
        // snippet: source
        KeySource source = new KeySource() {
            @Override
            public byte[] wrap(byte[] dataKey) throws IOException {
                return kms.encrypt(dataKey);
            }

            @Override
            public byte[] unwrap(byte[] wrapped) throws IOException {
                return kms.decrypt(wrapped);
            }
        };
        try (SigningClient client = SigningClient.open(home, source, ClientOptions.defaults())) {
            client.enroll(token);
        }
        // end snippet
        try (SigningClient client = SigningClient.open(home, source, ClientOptions.defaults())) {
            assertSigns(client.createKey("k", KeySpec.of(Curve.ED25519)));
        }
    }

    @Test
    void proxy_isNotContactedOnOpening() {
        // snippet: proxy
        ClientOptions options = ClientOptions.defaults().withConnector(Connector.httpProxy("proxy.example:3128"));
        SigningClient client = SigningClient.open(home, passphrase, options);
        // end snippet
        try (client) {
            assertEquals(List.of(), client.keys());
        }
    }
}
