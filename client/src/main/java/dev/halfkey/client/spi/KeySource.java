package dev.halfkey.client.spi;

import java.io.IOException;
import java.security.SecureRandom;

/**
 * Protects a home's data key in place of a passphrase, with a KMS or an HSM for example. That key is 32 bytes long and
 * seals every other record.
 *
 * <p>The client unwraps the key once, when it opens the home, and keeps it in memory. It stores a wrapped key only
 * after it has unwrapped it again. It reports an {@link IOException} as {@code UNAVAILABLE}, with the exception's
 * message, and passes on any unchecked exception. It may wipe an array that holds the key, so keep and return copies.
 */
public interface KeySource {
    /** Returns what the home stores in place of the key: the key encrypted, or the name under which it is kept. */
    byte[] wrap(byte[] dataKey) throws IOException;

    /** Returns the key, given the result of {@link #wrap}. */
    byte[] unwrap(byte[] wrapped) throws IOException;

    /** Returns the data key of a new home. Override this to supply a key; the default draws a random one. */
    default byte[] newDataKey() throws IOException {
        byte[] key = new byte[32];
        new SecureRandom().nextBytes(key);
        return key;
    }
}
