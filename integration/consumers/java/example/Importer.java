package example;

import dev.halfkey.Curve;
import dev.halfkey.KeySpec;
import dev.halfkey.SigningException;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.WholeKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Signs with a new key and an imported OpenSSH key, and prints the refusal of an encrypted one. */
public final class Importer {
    private Importer() {}

    public static void main(String[] args) throws Exception {
        try (SigningClient client = Client.enroll(Client.token());
                WholeKey plain = read("plain")) {
            Client.sign(client.createKey("ecdsa", KeySpec.of(Curve.P256)));
            Client.sign(client.importKey("eddsa", KeySpec.of(Curve.ED25519), plain));
        }
        try {
            read("encrypted").close();
        } catch (SigningException e) {
            System.out.println(e.code() + ": " + e.getMessage());
        }
    }

    private static WholeKey read(String file) throws IOException {
        return WholeKey.read(Files.readAllBytes(Path.of(file)), null, "secret"::toCharArray);
    }
}
