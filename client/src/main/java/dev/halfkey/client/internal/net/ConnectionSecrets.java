package dev.halfkey.client.internal.net;

import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.internal.protocol.Setup;
import dev.halfkey.proto.wire.KeyRef;
import dev.halfkey.proto.wire.Ticket;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one connection remembers between signatures. None of it is ever stored. */
public final class ConnectionSecrets {
    private static final int MAX_TICKETS = 8;

    private record Kept(Setup setup, long startedMillis) {}

    private final Map<String, Kept> setups = new HashMap<>();

    /** By encoded reference: hashing a message loads protobuf's descriptors, which a short-lived process notices. */
    private final Map<ByteString, Ticket> tickets = new LinkedHashMap<>();

    /** Returns the setup for the key's suite and curve, if the connection has one. */
    public @Nullable Setup setup(KeyInfo key) {
        if (key.suite().setup().isEmpty()) {
            return Setup.NONE;
        }
        Kept kept = setups.get(slot(key));
        return kept == null ? null : kept.setup;
    }

    /** Keeps a new setup. */
    public void putSetup(KeyInfo key, Setup setup, long startedMillis) {
        setups.put(slot(key), new Kept(setup, startedMillis));
    }

    /** Erases everything if the key's setup was started before this time. */
    public void clearIfOlder(KeyInfo key, long millis) {
        Kept kept = setups.get(slot(key));
        if (kept != null && kept.startedMillis < millis) {
            clear();
        }
    }

    /** Tells whether a ticket is waiting. */
    public boolean hasTicket(KeyRef key) {
        return tickets.containsKey(key.toByteString());
    }

    /** Removes and returns a ticket, so that it is used once whatever follows. */
    public @Nullable Ticket takeTicket(KeyRef key) {
        return tickets.remove(key.toByteString());
    }

    /** Keeps a ticket, in place of the oldest if there are many. */
    public void putTicket(KeyRef key, Ticket ticket) {
        if (tickets.size() == MAX_TICKETS) {
            tickets.remove(tickets.keySet().iterator().next());
        }
        tickets.put(key.toByteString(), ticket);
    }

    /** Erases every setup and ticket. */
    public void clear() {
        setups.values().forEach(kept -> kept.setup.wipe());
        setups.clear();
        tickets.clear();
    }

    private static String slot(KeyInfo key) {
        return key.suite().id() + " " + key.curve();
    }
}
