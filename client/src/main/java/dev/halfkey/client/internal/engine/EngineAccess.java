package dev.halfkey.client.internal.engine;

import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lets the JCA provider reach a client's engine, without a public method that would have to stay for good. */
public final class EngineAccess {
    private static volatile @Nullable Function<AutoCloseable, Engine> reader;

    private EngineAccess() {}

    /** Called by the client's class as it is initialised, and so before any client exists. */
    public static void grant(Function<AutoCloseable, Engine> engineOfClient) {
        reader = engineOfClient;
    }

    /** Returns the engine of a client. */
    public static Engine of(AutoCloseable client) {
        return Objects.requireNonNull(reader).apply(client);
    }
}
