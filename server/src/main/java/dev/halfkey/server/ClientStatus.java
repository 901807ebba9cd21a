package dev.halfkey.server;

import java.time.Instant;
import java.util.Optional;

/** An enrolled client, at one instant. The server implements this, and later releases may add methods. */
public interface ClientStatus {
    /** Returns the name that it was invited under. */
    String name();

    /** Returns its TLS public key, in hex. */
    String pin();

    /** Tells whether it is revoked. */
    boolean isRevoked();

    /** Returns when it last enrolled. */
    Instant enrolled();

    /**
     * Returns when a node last answered it, which may be up to a minute too early. It is empty if the client has made
     * no request since the server was upgraded from release 1.0.0.
     */
    default Optional<Instant> lastSeen() {
        return Optional.empty();
    }
}
