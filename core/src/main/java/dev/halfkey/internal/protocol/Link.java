package dev.halfkey.internal.protocol;

import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.math.Group;
import java.security.SecureRandom;

/** One side's inputs to a setup. A setup belongs to a connection and a curve, and not to a key. */
public record Link(Group group, Pin client, Pin server, SecureRandom random) {
    /** Returns ctx for the setup. */
    public Transcript transcript(Suite suite) {
        return Transcript.of(
                group, Context.header(suite, group, "setup").add(client.bytes()).add(server.bytes()));
    }
}
