package dev.halfkey.internal.algorithm;

import dev.halfkey.ErrorCode;
import dev.halfkey.Hash;
import dev.halfkey.SigningException;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/** Makes and checks the digests of users' messages. */
public final class Digests {
    private Digests() {}

    /** Hashes a message without copying it. */
    public static ByteString of(Hash hash, ByteString message) {
        MessageDigest digest = hash.newDigest();
        digest.update(message.asReadOnlyByteBuffer());
        return ByteString.copyFrom(digest.digest());
    }

    /** Refuses a digest that the named hash, or without one every hash, could not have made. */
    public static void checkLength(@Nullable Hash hash, int length) {
        if (hash != null && length != hash.length()) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "The digest has " + length + " bytes, but " + hash + " gives " + hash.length()
                            + ". Pass the whole digest, or name the hash that made it.");
        }
        if (Hash.values().stream().noneMatch(known -> known.length() == length)) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "The digest has " + length + " bytes. Pass a digest of 32, 48 or 64 bytes, or the message itself.");
        }
    }
}
