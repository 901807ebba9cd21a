package dev.halfkey.client.internal.store;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.spi.KeySource;
import dev.halfkey.internal.seal.SealedFormat;
import dev.halfkey.internal.seal.SealingKey;
import dev.halfkey.proto.store.SealedFile;
import dev.halfkey.shaded.protobuf.ByteString;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;

/** Protects a data key with an application's {@link KeySource}, and checks every key that the source returns. */
public final class SourceProtection implements KeyProtection {
    private final KeySource source;

    /** Calls nothing yet. */
    public SourceProtection(KeySource source) {
        this.source = Objects.requireNonNull(source);
    }

    @Override
    public byte[] newDataKey() {
        byte[] key = call(source::newDataKey);
        if (key.length != SealingKey.LENGTH) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "The KeySource supplied a key of " + key.length + " bytes. Supply " + SealingKey.LENGTH + ".");
        }
        return key;
    }

    @Override
    public byte[] seal(byte[] dataKey) {
        ByteString id = new SealingKey(dataKey).id();
        byte[] lent = dataKey.clone();
        ByteString wrapped;
        try {
            wrapped = ByteString.copyFrom(call(() -> source.wrap(lent)));
        } finally {
            Arrays.fill(lent, (byte) 0);
        }
        byte[] again = call(() -> source.unwrap(wrapped.toByteArray()));
        boolean same = hasId(again, id);
        Arrays.fill(again, (byte) 0);
        if (!same) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "The KeySource does not unwrap the key that it wrapped, so nothing was stored. Correct it.");
        }
        return SealedFormat.HOME.frameWrappedKey(id, wrapped);
    }

    @Override
    public byte[] open(byte[] stored, String location) {
        SealedFile file = SealedFormat.HOME
                .wrappedKey(stored, location)
                .orElseThrow(() -> new SigningException(
                        ErrorCode.WRONG_PASSPHRASE,
                        "A passphrase protects " + location + ". Open the home with it, and call changeKeySource."));
        byte[] key = call(() -> source.unwrap(file.getBox().toByteArray()));
        if (!hasId(key, file.getWrappingKeyId())) {
            Arrays.fill(key, (byte) 0);
            throw new SigningException(
                    ErrorCode.WRONG_PASSPHRASE,
                    "The KeySource returned the wrong key for " + location + ". Use the source that wrapped it.");
        }
        return key;
    }

    private static boolean hasId(byte[] key, ByteString id) {
        return key.length == SealingKey.LENGTH && new SealingKey(key).id().equals(id);
    }

    private static byte[] call(StoreAccess.Operation<byte[]> operation) {
        try {
            return operation.run();
        } catch (IOException e) {
            throw StoreAccess.unavailable("use the KeySource", e);
        }
    }
}
