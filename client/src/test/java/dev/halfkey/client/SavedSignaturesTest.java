package dev.halfkey.client;

import static dev.halfkey.ErrorCode.BAD_INPUT;
import static dev.halfkey.client.Samples.bytes;
import static dev.halfkey.testing.Expect.error;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.testing.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.Signature;
import java.util.Base64;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Signatures in the containers and encodings of other tools. */
class SavedSignaturesTest {
    private static final byte[] MESSAGE = bytes("pay 5 to Carol");

    private VerifyingKey key;
    private byte[] signature;

    @BeforeEach
    void sign() throws Exception {
        KeyPair pair = Samples.fixedEd25519Pair();
        Signature signer = Signature.getInstance("Ed25519", "SunEC");
        signer.initSign(pair.getPrivate());
        signer.update(MESSAGE);
        signature = signer.sign();
        key = VerifyingKey.of(pair.getPublic());
    }

    @Test
    @Tag("heavy")
    void verify_whatSshKeygenSigned_namesTheForm(@TempDir Path folder) throws Exception {
        Files.write(folder.resolve("message"), MESSAGE);
        Programs.run(folder, "ssh-keygen -t ecdsa -N  -f id").succeeded();
        Programs.run(folder, "ssh-keygen -Y sign -f id -n file message").succeeded();
        VerifyingKey signer = VerifyingKey.read(Files.readAllBytes(folder.resolve("id.pub")), null);
        byte[] file = Files.readAllBytes(folder.resolve("message.sig"));

        error(BAD_INPUT, () -> signer.verify(MESSAGE, file), "SSH signature", "ssh-keygen -Y verify");
    }

    @ParameterizedTest
    @CsvSource({
        "-----BEGIN PGP SIGNATURE-----, gpg --verify",
        "-----BEGIN PKCS7-----, openssl cms",
        "untrusted comment: signature from minisign secret key, minisign",
        "eyJhbGciOiJFZERTQSJ9.e30.AAAA, JWS"
    })
    void verify_otherContainer_namesTheForm(String text, String words) {
        error(BAD_INPUT, () -> key.verify(MESSAGE, bytes(text)), words);
    }

    @Test
    void verify_jsonWithEscapes_passes() {
        String base64 = Base64.getEncoder().encodeToString(signature);
        String escaped = base64.replace("/", "\\/").replace("=", "\\u003d");

        assertTrue(key.verify(MESSAGE, bytes("{\"file\":\"a\",\"signature\":\"" + escaped + "\"}")));
        assertTrue(key.verify(MESSAGE, bytes("{\"signature\":\"" + base64 + "\"}\n{\"signature\":\"AAAA\"}")));
    }

    @Test
    void verify_base58AsSolanaWritesIt_passes() {
        assertTrue(key.verify(MESSAGE, bytes(Samples.base58(signature))));
        assertFalse(key.verify(new byte[0], bytes(Samples.base58(signature))));
    }
}
