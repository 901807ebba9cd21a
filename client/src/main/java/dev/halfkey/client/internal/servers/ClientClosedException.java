package dev.halfkey.client.internal.servers;

/** An operation needed a server after its client was closed. */
public final class ClientClosedException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    ClientClosedException() {
        super("The client is closed");
    }
}
