package dev.halfkey.internal.codec;

import dev.halfkey.ErrorCode;
import dev.halfkey.Hash;
import dev.halfkey.SigningException;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.proto.wire.Token;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.InvalidProtocolBufferException;
import java.util.Base64;

/** What a one-time token holds: where the server is, which key it must prove, and a secret that it knows. */
public record Invitation(Address address, Pin pin, ByteString secret) {
    /** The length of the secret. */
    public static final int SECRET_BYTES = 32;

    private static final String PREFIX = "hk1_";
    private static final int CHECKSUM_BYTES = 4;

    /** Reads a token, ignoring the line breaks, quotes and byte-order mark that mail and editors add. */
    public static Invitation parse(String text) {
        String token = text.replaceAll("[\\s\\x00\\u00a0\\ufeff\\ufffd\"']", "");
        if (!token.startsWith(PREFIX)) {
            throw malformed("does not start with " + PREFIX);
        }
        try {
            ByteString bytes = ByteString.copyFrom(Base64.getUrlDecoder().decode(token.substring(PREFIX.length())));
            ByteString body = bytes.substring(0, Math.max(0, bytes.size() - CHECKSUM_BYTES));
            if (!withChecksum(body).equals(bytes)) {
                throw malformed("is incomplete or mistyped");
            }
            Token fields = Token.parseFrom(body);
            return new Invitation(Address.parse(fields.getAddress()), new Pin(fields.getPin()), fields.getSecret());
        } catch (IllegalArgumentException | InvalidProtocolBufferException e) {
            throw malformed("is incomplete or mistyped");
        }
    }

    /** Returns the token, which is secret until it is used. */
    public String encode() {
        Token token = Token.newBuilder()
                .setAddress(address.toString())
                .setPin(pin.bytes())
                .setSecret(secret)
                .build();
        return PREFIX
                + Base64.getUrlEncoder()
                        .withoutPadding()
                        .encodeToString(withChecksum(token.toByteString()).toByteArray());
    }

    @Override
    public String toString() {
        return "Invitation to " + address;
    }

    private static ByteString withChecksum(ByteString body) {
        return body.concat(ByteString.copyFrom(Hash.SHA256.newDigest().digest(body.toByteArray()), 0, CHECKSUM_BYTES));
    }

    private static SigningException malformed(String fault) {
        return new SigningException(
                ErrorCode.BAD_INPUT, "The token " + fault + ". Copy the whole token from the server's operator.");
    }
}
