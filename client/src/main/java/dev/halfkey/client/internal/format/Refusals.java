package dev.halfkey.client.internal.format;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import java.io.IOException;

/** The errors that several readers share. None quotes a file's content, which may be secret. */
final class Refusals {
    /** Work that a parser does. */
    interface Parsing<T> {
        T run() throws IOException;
    }

    private Refusals() {}

    static SigningException bad(String message) {
        return new SigningException(ErrorCode.BAD_INPUT, message);
    }

    static SigningException damaged() {
        return bad("The key is truncated or damaged. Copy or export it again.");
    }

    static SigningException mismatch() {
        return bad("The private key does not match the public key stored with it. Export it again.");
    }

    /** Names a key, such as "an RSA key", of an algorithm that is not offered. */
    static SigningException foreign(String what) {
        return bad("This is " + what + ". Use an ECDSA or Ed25519 key.");
    }

    static SigningException wrongPassphrase() {
        return new SigningException(
                ErrorCode.WRONG_PASSPHRASE, "Wrong passphrase for the encrypted key. Check it and try again.");
    }

    /** Bouncy Castle reports malformed input with assorted exceptions. Their text may quote it, so is dropped. */
    static <T> T unlessDamaged(Parsing<T> parsing) {
        try {
            return parsing.run();
        } catch (SigningException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            throw damaged();
        }
    }
}
