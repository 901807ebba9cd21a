package dev.halfkey.client.internal.keys;

/** An operation needed a server after its client was closed. */
final class ClientClosedException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    ClientClosedException() {
        super("The client is closed");
    }
}
