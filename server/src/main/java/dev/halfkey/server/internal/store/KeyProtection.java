package dev.halfkey.server.internal.store;

import dev.halfkey.common.KeyWrapper;
import dev.halfkey.internal.seal.SealedFormat;
import dev.halfkey.internal.seal.SealingKey;
import dev.halfkey.proto.server.WrappedKey;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.SecureRandom;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The passphrase or outside source that protects a key file's data key. It remembers the last key that it unwrapped, so
 * that a node can read a rotated file while its KMS is down. A subclass that implements the public interface
 * passes through the public API with that memory.
 */
public class KeyProtection {
    /** A data key, with the form in which the file holds it. */
    record DataKey(WrappedKey wrapped, SealingKey key) {}

    private final KeyWrapper wrapper;
    private final boolean passphrase;
    private @Nullable DataKey last;

    private KeyProtection(KeyWrapper wrapper, boolean passphrase) {
        this.wrapper = wrapper;
        this.passphrase = passphrase;
    }

    /** Protects as another does. */
    protected KeyProtection(KeyProtection other) {
        this(other.wrapper, other.passphrase);
    }

    /** Uses a copy of a passphrase. */
    public static KeyProtection passphrase(char[] passphrase) {
        char[] copy = passphrase.clone();
        return new KeyProtection(
                new KeyWrapper(
                        "passphrase",
                        key -> SealedFormat.SERVER_DATA_KEY.seal(key, copy, new SecureRandom()),
                        wrapped -> SealedFormat.SERVER_DATA_KEY.open(wrapped, copy, MasterKeyFile.NAME)),
                true);
    }

    /** Uses outside code. */
    public static KeyProtection outside(KeyWrapper wrapper) {
        return new KeyProtection(wrapper, false);
    }

    /** Returns a wrapped key that it has seen unwrap. */
    public final byte[] wrap(byte[] dataKey) {
        return wrapper.wrap(dataKey);
    }

    /** Returns the key that was wrapped. */
    public final byte[] unwrap(byte[] wrapped) {
        return wrapper.unwrap(wrapped, key -> key.length == SealingKey.LENGTH, MasterKeyFile.NAME);
    }

    MasterKeyFile.Form form() {
        return passphrase ? MasterKeyFile.Form.PASSPHRASE : MasterKeyFile.Form.WRAPPED;
    }

    synchronized DataKey newKey(SecureRandom random) {
        byte[] secret = new byte[SealingKey.LENGTH];
        random.nextBytes(secret);
        try {
            SealingKey key = new SealingKey(secret);
            WrappedKey wrapped = WrappedKey.newBuilder()
                    .setByPassphrase(passphrase)
                    .setId(key.id())
                    .setWrapped(ByteString.copyFrom(wrap(secret)))
                    .build();
            last = new DataKey(wrapped, key);
            return last;
        } finally {
            Arrays.fill(secret, (byte) 0);
        }
    }

    synchronized DataKey open(WrappedKey wrapped, String location) {
        if (last == null || !last.wrapped().equals(wrapped)) {
            byte[] secret = wrapper.unwrap(
                    wrapped.getWrapped().toByteArray(),
                    key -> key.length == SealingKey.LENGTH
                            && new SealingKey(key).id().equals(wrapped.getId()),
                    location);
            last = new DataKey(wrapped, new SealingKey(secret));
            Arrays.fill(secret, (byte) 0);
        }
        return last;
    }
}
