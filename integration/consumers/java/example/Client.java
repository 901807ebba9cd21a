package example;

import dev.halfkey.Curve;
import dev.halfkey.KeySpec;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.jca.HalfkeyProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.Security;

/** Enrols with the file "token" in the working folder, and signs the file "message" with new keys. */
public final class Client {
    static final char[] PASSPHRASE = "a long passphrase".toCharArray();
    private static final Path HOME = Path.of("home").toAbsolutePath();

    private Client() {}

    public static void main(String[] args) throws Exception {
        signWithNewKeys(token());
    }

    static String token() throws IOException {
        return Files.readString(Path.of("token"));
    }

    static byte[] message() throws IOException {
        return Files.readAllBytes(Path.of("message"));
    }

    static SigningClient enroll(String token) {
        SigningClient client = SigningClient.open(HOME, PASSPHRASE);
        client.enroll(token);
        return client;
    }

    static KeyStore keyStore() throws Exception {
        Security.addProvider(new HalfkeyProvider().configure(HOME.toString()));
        KeyStore store = KeyStore.getInstance("Halfkey");
        store.load(null, PASSPHRASE);
        return store;
    }

    static void signWithNewKeys(String token) throws IOException {
        try (SigningClient client = enroll(token)) {
            sign(client.createKey("ecdsa", KeySpec.of(Curve.P256)));
            sign(client.createKey("eddsa", KeySpec.of(Curve.ED25519)));
        }
    }

    /** Leaves a public key and a signature for the test to verify. */
    static void sign(SigningKey key) throws IOException {
        Files.write(Path.of(key.name() + ".pub"), key.publicKey().getEncoded());
        Files.write(Path.of(key.name() + ".sig"), key.sign(message()).encoded());
    }
}
