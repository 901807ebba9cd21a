package dev.halfkey.internal.protocol;

import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a round yields: messages to send, and either the next round or the result.
 *
 * <p>A server's every step has one message, for {@link Round#CLIENT}. The server sends the last only once the result is
 * durable. A client's step addresses exactly the servers that its next round awaits, and its last step addresses none.
 */
public final class Step<T> {
    private final Map<Integer, ByteString> messages;
    private final @Nullable Round<T> next;
    private final @Nullable T result;

    private Step(Map<Integer, ByteString> messages, @Nullable Round<T> next, @Nullable T result) {
        this.messages = Map.copyOf(messages);
        this.next = next;
        this.result = result;
    }

    /** Sends messages and waits. */
    public static <T> Step<T> send(Map<Integer, ByteString> messages, Round<T> next) {
        return new Step<>(messages, next, null);
    }

    /** Sends the last messages. */
    public static <T> Step<T> finish(Map<Integer, ByteString> messages, T result) {
        return new Step<>(messages, null, result);
    }

    /** Ends with nothing to send. */
    public static <T> Step<T> finish(T result) {
        return finish(Map.of(), result);
    }

    /** Returns the messages by recipient. */
    public Map<Integer, ByteString> messages() {
        return messages;
    }

    /** Returns the message for one recipient. */
    public ByteString messageFor(int party) {
        return Objects.requireNonNull(messages.get(party));
    }

    /** Tells whether the run has its result. */
    public boolean isFinished() {
        return next == null;
    }

    /** Returns the next round of an unfinished run. */
    public Round<T> next() {
        return Objects.requireNonNull(next);
    }

    /** Returns the result of a finished run. */
    public T result() {
        return Objects.requireNonNull(result);
    }
}
