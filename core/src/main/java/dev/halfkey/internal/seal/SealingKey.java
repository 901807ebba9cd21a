package dev.halfkey.internal.seal;

import dev.halfkey.Hash;
import dev.halfkey.shaded.protobuf.ByteString;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Optional;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** An AES-256-GCM key with random nonces, good for 2^32 boxes. */
public final class SealingKey {
    /** The length of a key. */
    public static final int LENGTH = 32;

    private static final int NONCE_BYTES = 12;
    private static final int TAG_BYTES = 16;
    private static final int ID_BYTES = 8;

    private final SecretKeySpec key;

    /** Wraps a copy of {@link #LENGTH} secret bytes. */
    public SealingKey(byte[] key) {
        this.key = new SecretKeySpec(key, 0, LENGTH, "AES");
    }

    /** Returns a public name for the key, stored beside what it seals. */
    public ByteString id() {
        MessageDigest digest = Hash.SHA256.newDigest();
        digest.update("halfkey wrapping key id".getBytes(StandardCharsets.US_ASCII));
        return ByteString.copyFrom(digest.digest(key.getEncoded()), 0, ID_BYTES);
    }

    /**
     * Returns the nonce, ciphertext and tag.
     *
     * @param binding says unambiguously whose secret this is, so that a box cannot be moved to another owner
     */
    public byte[] seal(byte[] plaintext, byte[] binding, SecureRandom random) {
        byte[] nonce = new byte[NONCE_BYTES];
        random.nextBytes(nonce);
        byte[] box = Arrays.copyOf(nonce, NONCE_BYTES + plaintext.length + TAG_BYTES);
        try {
            cipher(Cipher.ENCRYPT_MODE, box, binding).doFinal(plaintext, 0, plaintext.length, box, NONCE_BYTES);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
        return box;
    }

    /** Returns the plaintext, or nothing if the key, the binding or the box is not what was sealed. */
    public Optional<byte[]> open(byte[] box, byte[] binding) {
        if (box.length < NONCE_BYTES + TAG_BYTES) {
            return Optional.empty();
        }
        try {
            return Optional.of(
                    cipher(Cipher.DECRYPT_MODE, box, binding).doFinal(box, NONCE_BYTES, box.length - NONCE_BYTES));
        } catch (AEADBadTagException e) {
            return Optional.empty();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private Cipher cipher(int mode, byte[] box, byte[] binding) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, key, new GCMParameterSpec(8 * TAG_BYTES, box, 0, NONCE_BYTES));
        cipher.updateAAD(binding);
        return cipher;
    }
}
