package dev.halfkey.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Check;
import dev.halfkey.shaded.protobuf.ByteString;
import org.junit.jupiter.api.function.Executable;

/** Assertions about failures, and the small alterations that cause them. */
public final class Expect {
    private Expect() {}

    /** Expects exactly this check to fail. */
    public static Abort abort(Check check, Executable action) {
        Abort abort = assertThrows(Abort.class, action);
        assertEquals(check, abort.check());
        return abort;
    }

    /** Expects an error with this code, whose message has all these words. */
    public static SigningException error(ErrorCode code, Executable action, String... words) {
        SigningException e = assertThrows(SigningException.class, action);
        assertEquals(code, e.code(), e::getMessage);
        for (String word : words) {
            assertTrue(e.getMessage().contains(word), () -> "'" + word + "' is not in: " + e.getMessage());
        }
        return e;
    }

    /** Returns the bytes with the low bit of one of them flipped. A negative index counts from the end. */
    public static ByteString flip(ByteString bytes, int index) {
        byte[] altered = bytes.toByteArray();
        altered[Math.floorMod(index, altered.length)] ^= 1;
        return ByteString.copyFrom(altered);
    }
}
