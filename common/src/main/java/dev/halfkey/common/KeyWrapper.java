package dev.halfkey.common;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.function.Predicate;

/** Wraps and unwraps a data key with outside code, such as a KMS's, and checks all that this code returns. */
public final class KeyWrapper {
    /** One direction of the outside code. */
    public interface Step {
        /** Wraps or unwraps. */
        byte[] apply(byte[] input) throws IOException;
    }

    private final String name;
    private final Step wrap;
    private final Step unwrap;

    /** Calls nothing yet. The name is what errors call the outside code. */
    public KeyWrapper(String name, Step wrap, Step unwrap) {
        this.name = name;
        this.wrap = wrap;
        this.unwrap = unwrap;
    }

    /** Returns the wrapped key, once it has seen it unwrap to the same key. */
    public byte[] wrap(byte[] key) {
        byte[] lent = key.clone();
        byte[] wrapped;
        try {
            wrapped = call(wrap, lent).clone();
        } finally {
            Arrays.fill(lent, (byte) 0);
        }
        byte[] again = call(unwrap, wrapped.clone());
        boolean same = MessageDigest.isEqual(key, again);
        Arrays.fill(again, (byte) 0);
        if (!same) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "The " + name + " does not unwrap the key that it wrapped, so nothing was stored. Correct it.");
        }
        return wrapped;
    }

    /** Returns the key of the record at a location, if it passes the test. The caller wipes it. */
    public byte[] unwrap(byte[] wrapped, Predicate<byte[]> isRight, String location) {
        byte[] key = call(unwrap, wrapped);
        if (!isRight.test(key)) {
            Arrays.fill(key, (byte) 0);
            throw new SigningException(
                    ErrorCode.WRONG_PASSPHRASE,
                    "The " + name + " returned the wrong key for " + location + ". Use the source that wrapped it.");
        }
        return key;
    }

    private byte[] call(Step step, byte[] input) {
        try {
            return step.apply(input);
        } catch (IOException e) {
            throw FileErrors.unavailable("use the " + name, e);
        }
    }
}
