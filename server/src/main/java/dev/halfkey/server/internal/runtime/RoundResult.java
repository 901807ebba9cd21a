package dev.halfkey.server.internal.runtime;

import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.database.Sql;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a round has computed. Its reply may be asked for only once its write is durable.
 *
 * @param write null if the round has nothing to store
 */
public record RoundResult(@Nullable Write write, Supplier<Reply> reply) {
    /** The body of a transaction. It may still throw a {@link Refusal}, and then the round releases nothing. */
    public record Write(Scope scope, Consumer<Sql> work) {}
}
