package dev.halfkey.server.internal.runtime;

import dev.halfkey.proto.wire.Response;

/**
 * A response, and what may be done once it has left.
 *
 * @param workAhead saves a later request some time, and may be skipped
 */
public record Reply(Response response, Runnable workAhead) {
    /** Returns a reply that nothing follows. */
    public static Reply of(Response.Builder response) {
        return new Reply(response.build(), () -> {});
    }
}
