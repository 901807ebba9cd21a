package dev.halfkey.client.internal.store;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.spi.KeySource;
import dev.halfkey.common.FileErrors;
import dev.halfkey.common.KeyWrapper;
import dev.halfkey.internal.seal.SealedFormat;
import dev.halfkey.internal.seal.SealingKey;
import dev.halfkey.proto.store.SealedFile;
import dev.halfkey.shaded.protobuf.ByteString;
import java.io.IOException;
import java.util.Objects;

/** Protects a data key with an application's {@link KeySource}, and checks every key that the source returns. */
public final class SourceProtection implements KeyProtection {
    private final KeySource source;
    private final KeyWrapper wrapper;

    /** Calls nothing yet. */
    public SourceProtection(KeySource source) {
        this.source = Objects.requireNonNull(source);
        this.wrapper = new KeyWrapper("KeySource", source::wrap, source::unwrap);
    }

    @Override
    public byte[] newDataKey() {
        byte[] key;
        try {
            key = source.newDataKey();
        } catch (IOException e) {
            throw FileErrors.unavailable("use the KeySource", e);
        }
        if (key.length != SealingKey.LENGTH) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "The KeySource supplied a key of " + key.length + " bytes. Supply " + SealingKey.LENGTH + ".");
        }
        return key;
    }

    @Override
    public byte[] seal(byte[] dataKey) {
        return SealedFormat.HOME.frameWrappedKey(
                new SealingKey(dataKey).id(), ByteString.copyFrom(wrapper.wrap(dataKey)));
    }

    @Override
    public byte[] open(byte[] stored, String location) {
        SealedFile file = SealedFormat.HOME
                .wrappedKey(stored, location)
                .orElseThrow(() -> new SigningException(
                        ErrorCode.WRONG_PASSPHRASE,
                        "A passphrase protects " + location + ". Open the home with it, and call changeKeySource."));
        return wrapper.unwrap(file.getBox().toByteArray(), key -> hasId(key, file.getWrappingKeyId()), location);
    }

    private static boolean hasId(byte[] key, ByteString id) {
        return key.length == SealingKey.LENGTH && new SealingKey(key).id().equals(id);
    }
}
