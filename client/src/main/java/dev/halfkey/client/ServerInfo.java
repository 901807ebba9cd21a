package dev.halfkey.client;

import dev.halfkey.internal.identity.Pin;
import dev.halfkey.proto.store.ServerRecord;

/** A server that the client is enrolled with, as it stood when asked. */
public final class ServerInfo {
    private final ServerRecord server;

    ServerInfo(ServerRecord server) {
        this.server = server.toBuilder().clearIdentity().build();
    }

    /** Returns the client's name for the server. */
    public String name() {
        return server.getName();
    }

    /** Returns the server's {@code HOST:PORT}. */
    public String address() {
        return server.getAddress();
    }

    /** Returns the key that the server must prove, as {@code halfkey-server pin} prints it. */
    public String pin() {
        return new Pin(server.getPin()).toString();
    }

    /** Returns the server's name for the client. */
    public String clientName() {
        return server.getClientName();
    }

    /** Tells whether the server failed a check, and is refused until {@link SigningClient#trust}. */
    public boolean isDistrusted() {
        return !server.getDistrust().isEmpty();
    }

    /**
     * Returns how many OT setups the server has abandoned at their last step, in total. A broken network or overload
     * explains a few. A server that guesses at the client's OT secret needs about 2^k of them to learn k bits.
     */
    public int abandonedSetups() {
        return server.getAbandonedSetups();
    }

    @Override
    public String toString() {
        return name() + " at " + address();
    }
}
