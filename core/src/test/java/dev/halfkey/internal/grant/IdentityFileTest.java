package dev.halfkey.internal.grant;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.internal.identity.Identity;
import dev.halfkey.proto.grant.SignedUser;
import dev.halfkey.proto.grant.SignedUsers;
import dev.halfkey.proto.grant.User;
import dev.halfkey.proto.store.ServerRecord;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

class IdentityFileTest {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final Identity SERVER = Identity.generate(RANDOM);
    private static final Identity CI = Identity.generate(RANDOM);
    private static final String TEXT = IdentityFile.write(List.of(
            enrolment(SERVER, "ci", CI), enrolment(Identity.generate(RANDOM), "runner", Identity.generate(RANDOM))));

    @Test
    void read_whatWasWritten_givesTheUserOfEachServer() {
        List<Recipient> users = IdentityFile.read(TEXT);

        assertEquals(new Recipient(SERVER.pin(), "ci", CI.pin(), ShareEncryption.publicKey(CI)), users.get(0));
        assertEquals("runner", users.get(1).name());
        assertNotEquals(users.get(0).encryptionKey(), users.get(1).encryptionKey());
    }

    @Test
    void read_wrappedAndQuotedByMail_givesTheSameUsers() {
        String mailed = "\ufeff\"" + TEXT.replaceAll("(.{72})", "$1\r\n ") + "\"\r\n";

        assertEquals(IdentityFile.read(TEXT), IdentityFile.read(mailed));
    }

    @Test
    void read_cutAnywhere_isRefused() {
        for (int length = 0; length < TEXT.length(); length++) {
            refusal(TEXT.substring(0, length));
        }
    }

    @Test
    void read_otherText_saysWhatIsWrong() {
        assertTrue(refusal("\n").contains("is empty"));
        assertTrue(refusal("ssh-ed25519 AAAA").contains("does not start with hkid1_"));
        assertTrue(refusal(TEXT + "\n" + TEXT).contains("joined to other text"));
        assertTrue(refusal(TEXT + " ".repeat(IdentityFile.MAX_LENGTH)).contains("64 KiB"));
    }

    @Test
    void read_encryptionKeyReplaced_isRefused() {
        ByteString planted = user("ci").toBuilder()
                .setEncryptionKey(ShareEncryption.publicKey(SERVER))
                .build()
                .toByteString();

        assertEquals(1, IdentityFile.read(file(user("ci").toByteString(), CI)).size());
        assertTrue(refusal(file(planted, SERVER)).contains("altered"));
    }

    @Test
    void read_signedButMalformed_isRefused() {
        refusal(file(user("ci\nroot").toByteString(), CI));
        refusal(file(user("ci").toBuilder().clearEncryptionKey().build().toByteString(), CI));
    }

    private static User user(String name) {
        return User.newBuilder()
                .setServerPin(SERVER.pin().bytes())
                .setName(name)
                .setPin(CI.pin().bytes())
                .setEncryptionKey(ShareEncryption.publicKey(CI))
                .build();
    }

    private static String file(ByteString user, Identity signer) {
        SignedUsers file = SignedUsers.newBuilder()
                .addUsers(
                        SignedUser.newBuilder().setUser(user).setSignature(signer.sign(IdentityFile.signedBytes(user))))
                .setCount(1)
                .build();
        return "hkid1_" + Base64.getUrlEncoder().encodeToString(file.toByteArray());
    }

    private static ServerRecord enrolment(Identity server, String name, Identity client) {
        return ServerRecord.newBuilder()
                .setPin(server.pin().bytes())
                .setClientName(name)
                .setIdentity(client.stored())
                .build();
    }

    private static String refusal(String text) {
        SigningException error = assertThrows(SigningException.class, () -> IdentityFile.read(text));
        assertEquals(ErrorCode.BAD_INPUT, error.code());
        return error.getMessage();
    }
}
