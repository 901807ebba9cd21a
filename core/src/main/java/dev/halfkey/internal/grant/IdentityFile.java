package dev.halfkey.internal.grant;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.internal.codec.Wire;
import dev.halfkey.internal.identity.Identity;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.proto.grant.SignedUser;
import dev.halfkey.proto.grant.SignedUsers;
import dev.halfkey.proto.grant.User;
import dev.halfkey.proto.store.ServerRecord;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.InvalidProtocolBufferException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** The text that a user hands to a key's owner. It holds no secret, but whoever can replace it gets the grant. */
public final class IdentityFile {
    /** The longest text that is read. */
    public static final int MAX_LENGTH = 1 << 16;

    private static final String PREFIX = "hkid1_";

    /** Keeps these signatures apart from anything else that the same key signs. */
    private static final ByteString LABEL = ByteString.copyFromUtf8("halfkey identity file 1");

    private IdentityFile() {}

    /** Describes a home to the owners of keys on any of its servers. */
    public static String write(List<ServerRecord> servers) {
        SignedUsers.Builder file = SignedUsers.newBuilder().setCount(servers.size());
        for (ServerRecord server : servers) {
            Identity identity = Identity.from(server.getIdentity());
            ByteString user = User.newBuilder()
                    .setServerPin(server.getPin())
                    .setName(server.getClientName())
                    .setPin(identity.pin().bytes())
                    .setEncryptionKey(ShareEncryption.publicKey(identity))
                    .build()
                    .toByteString();
            file.addUsers(SignedUser.newBuilder().setUser(user).setSignature(identity.sign(signedBytes(user))));
        }
        return PREFIX
                + Base64.getUrlEncoder()
                        .withoutPadding()
                        .encodeToString(file.build().toByteArray());
    }

    /** Reads and verifies the text, ignoring the line breaks, quotes and byte-order mark that mail and editors add. */
    public static List<Recipient> read(String text) {
        if (text.length() > MAX_LENGTH) {
            throw malformed("is over the limit of 64 KiB");
        }
        String token = text.replaceAll("[\\s\\u00a0\\ufeff\"']", "");
        if (!token.startsWith(PREFIX)) {
            throw malformed(token.isEmpty() ? "is empty" : "does not start with " + PREFIX);
        }
        try {
            SignedUsers file = SignedUsers.parseFrom(Base64.getUrlDecoder().decode(token.substring(PREFIX.length())));
            if (file.getCount() == 0 || file.getCount() != file.getUsersCount()) {
                throw damaged();
            }
            List<Recipient> recipients = new ArrayList<>();
            for (SignedUser signed : file.getUsersList()) {
                recipients.add(verify(signed));
            }
            return recipients;
        } catch (IllegalArgumentException | InvalidProtocolBufferException e) {
            throw damaged();
        }
    }

    /** The server checks the TLS key against the name, and the signature ties the encryption key to that TLS key. */
    private static Recipient verify(SignedUser signed) throws InvalidProtocolBufferException {
        User user = User.parseFrom(signed.getUser());
        if (user.getPin().size() != Pin.LENGTH
                || user.getServerPin().size() != Pin.LENGTH
                || user.getEncryptionKey().size() != ShareEncryption.KEY_BYTES
                || !Wire.isName(user.getName())
                || !new Pin(user.getPin()).signed(signedBytes(signed.getUser()), signed.getSignature())) {
            throw damaged();
        }
        return new Recipient(
                new Pin(user.getServerPin()), user.getName(), new Pin(user.getPin()), user.getEncryptionKey());
    }

    static byte[] signedBytes(ByteString user) {
        return LABEL.concat(user).toByteArray();
    }

    static SigningException damaged() {
        return malformed("is incomplete, altered, or joined to other text");
    }

    private static SigningException malformed(String fault) {
        return new SigningException(
                ErrorCode.BAD_INPUT, "The identity " + fault + ". Ask the user to send all of it again.");
    }
}
