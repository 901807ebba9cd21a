package dev.halfkey.internal.protocol;

import dev.halfkey.ErrorCode;
import dev.halfkey.Hash;
import dev.halfkey.SigningException;
import dev.halfkey.internal.derive.DerivedKey;
import dev.halfkey.internal.derive.KeyPath;
import dev.halfkey.internal.hash.Fields;
import dev.halfkey.shaded.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * What is to be signed, and under which child key. Each side builds its own, so a tweak is never taken from a peer.
 *
 * @param hash null on Ed25519, and where the caller gave a digest without naming its hash
 * @param input the digest for ECDSA, and the whole message on Ed25519
 */
public record SignRequest(@Nullable Hash hash, ByteString input, KeyPath path, DerivedKey key) {
    /** Checks the input against the curve and hash, and derives the child key. */
    public static SignRequest of(Share share, @Nullable Hash hash, ByteString input, KeyPath path) {
        if (share.publicKey().group().curve().isEcdsa()) {
            checkDigest(hash, input.size());
        }
        return new SignRequest(hash, input, path, DerivedKey.of(share.publicKey(), share.chainCode(), path));
    }

    /** Refuses a digest that the named hash, or without one every hash, could not have made. */
    public static void checkDigest(@Nullable Hash hash, int length) {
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

    /** Adds the request to a session id, so that the nonce depends on all of it. */
    public Fields addTo(Fields fields) {
        return fields.add(hash == null ? "" : hash.name())
                .add(input)
                .add(path.encode())
                .add(key.tweak());
    }
}
