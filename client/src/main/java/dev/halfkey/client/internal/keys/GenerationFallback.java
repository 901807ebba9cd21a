package dev.halfkey.client.internal.keys;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.internal.keys.HeldKey.Held;
import dev.halfkey.client.internal.net.Failure;
import dev.halfkey.proto.wire.Error;
import java.util.Objects;

/** Finds a generation that both sides hold. After a restore on either side, it may not be the newest. */
public final class GenerationFallback {
    /** Something that a server refuses, before any cryptography, if it lacks the generation. */
    public interface Use<T> {
        T with(Held held) throws Failure;
    }

    private GenerationFallback() {}

    public static <T> T tryEach(HeldKey key, Use<T> use) {
        Failure first = null;
        for (Held held : key.newestFirst()) {
            try {
                return use.with(held);
            } catch (Failure failure) {
                if (!failure.is(Error.Code.STALE)) {
                    throw failure.toException();
                }
                first = first == null ? failure : first;
            }
        }
        throw stale(key, Objects.requireNonNull(first).error().getActiveGeneration());
    }

    private static SigningException stale(HeldKey key, long server) {
        long client = key.generation();
        String advice;
        if (client < server) {
            advice = "Use the home that made the last refresh, or a backup taken after it.";
        } else if (client > server) {
            advice = "Restore the server from a backup taken after the last refresh, or use an older client backup.";
        } else {
            advice = "They come from different refreshes. Use the home that made the server's.";
        }
        return new SigningException(
                ErrorCode.STALE_SHARE,
                "This home has generation " + client + " of key '" + key.name() + "', but the server has generation "
                        + server + ". " + advice);
    }
}
