package dev.halfkey.server;

import dev.halfkey.server.internal.store.KeyProtection;
import java.io.IOException;

/**
 * Protects {@code master.key}, with a KMS or an HSM for example. It wraps a data key of 32 bytes, which seals the rest
 * of that file.
 *
 * <p>The server unwraps the key when it opens its folder, and keeps it in memory. It stores a wrapped key only after it
 * has unwrapped it again. It reports an {@link IOException} as {@code UNAVAILABLE}, with the exception's message, and
 * passes on any unchecked exception. It may wipe an array that holds the key, so keep and return copies.
 */
public interface MasterKeySource {
    /** Returns a source that protects the file with a passphrase, of which it keeps a copy. */
    static MasterKeySource passphrase(char[] passphrase) {
        return new OwnKeySource(KeyProtection.passphrase(passphrase));
    }

    /** Returns what the file stores in place of the key: the key encrypted, or the name under which it is kept. */
    byte[] wrap(byte[] dataKey) throws IOException;

    /** Returns the key, given the result of {@link #wrap}. */
    byte[] unwrap(byte[] wrapped) throws IOException;
}
