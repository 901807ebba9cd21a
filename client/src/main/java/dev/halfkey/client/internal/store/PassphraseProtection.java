package dev.halfkey.client.internal.store;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.internal.seal.SealedFormat;
import dev.halfkey.internal.seal.SealingKey;
import dev.halfkey.proto.store.HomeSecrets;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.InvalidProtocolBufferException;
import java.security.SecureRandom;
import java.util.Arrays;

/** The default protection of a data key, and the only one that release 1.0.0 can open. */
public final class PassphraseProtection implements KeyProtection {
    private final SecureRandom random;
    private char[] passphrase;

    /** Keeps a copy of the passphrase until it is closed. */
    public PassphraseProtection(char[] passphrase, SecureRandom random) {
        this.passphrase = passphrase.clone();
        this.random = random;
    }

    @Override
    public byte[] newDataKey() {
        byte[] key = new byte[SealingKey.LENGTH];
        random.nextBytes(key);
        return key;
    }

    @Override
    public byte[] seal(byte[] dataKey) {
        HomeSecrets secrets = HomeSecrets.newBuilder()
                .setDataKey(ByteString.copyFrom(dataKey))
                .build();
        return SealedFormat.HOME.seal(secrets.toByteArray(), passphrase, random);
    }

    @Override
    public byte[] open(byte[] stored, String location) {
        if (SealedFormat.HOME.wrappedKey(stored, location).isPresent()) {
            throw new SigningException(
                    ErrorCode.WRONG_PASSPHRASE,
                    "A KeySource protects " + location
                            + ", so no passphrase opens it. Open the home with that source.");
        }
        try {
            ByteString key = HomeSecrets.parseFrom(SealedFormat.HOME.open(stored, passphrase, location))
                    .getDataKey();
            if (key.size() != SealingKey.LENGTH) {
                throw SealedFormat.HOME.damaged(location, "is damaged");
            }
            return key.toByteArray();
        } catch (InvalidProtocolBufferException e) {
            throw SealedFormat.HOME.damaged(location, "is damaged");
        }
    }

    @Override
    public void close() {
        Arrays.fill(passphrase, '\0');
        passphrase = new char[0];
    }
}
