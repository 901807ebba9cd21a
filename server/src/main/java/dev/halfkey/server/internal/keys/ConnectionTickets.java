package dev.halfkey.server.internal.keys;

import dev.halfkey.Curve;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.internal.protocol.Setup;
import dev.halfkey.internal.protocol.Suite;
import dev.halfkey.internal.protocol.Ticket;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.server.internal.keys.Caller.Target;
import dev.halfkey.server.internal.runtime.ShareCache.Loaded;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.shaded.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The setups and tickets of one connection. They exist nowhere else, so no restart, replica or backup can revive a
 * spent one. No method computes, so an event loop may call any.
 */
final class ConnectionTickets {
    /** What a ticket is good for: one generation of one key, in one epoch, with one setup. */
    record Grant(Target target, Loaded loaded, int epoch, Setup setup) {
        Ticket issue() {
            return loaded.share().issueTicket(loaded.context(), setup);
        }
    }

    /** A ticket that the client has been sent. */
    static final class Issued {
        final Grant grant;
        final Ticket ticket;

        /** Whether it followed a signature, which suggests that more will follow. */
        final boolean warm;

        /** Its successor, made while the client was computing. The client has not seen it. */
        @Nullable
        Ticket spare;

        private final ByteString id;
        private final long issuedNanos = System.nanoTime();
        private final long bytes;

        private Issued(Grant grant, Ticket ticket, boolean warm, ByteString id) {
            this.grant = grant;
            this.ticket = ticket;
            this.warm = warm;
            this.id = id;
            // An estimate, for the ticket and its spare, of the message and the secrets behind it.
            this.bytes = 6L * ticket.message().size() + 4096;
        }

        dev.halfkey.proto.wire.Ticket message() {
            return dev.halfkey.proto.wire.Ticket.newBuilder()
                    .setId(id)
                    .setPayload(ticket.message())
                    .build();
        }
    }

    private record Kind(Suite suite, Curve curve) {
        Kind(KeyInfo key) {
            this(key.suite(), key.curve());
        }
    }

    private record Established(Setup setup, long startedMillis, long finishedNanos) {
        /** Its date is too late if the clock was ahead then, so its age by this process's own timer has a say. */
        boolean isAfter(long millis, long nowMillis) {
            long age = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - finishedNanos);
            return Math.min(startedMillis, nowMillis - age) >= millis;
        }
    }

    private final Node node;
    private final Map<Kind, Established> setups = new HashMap<>();
    private final Map<SharingId, Issued> issued = new LinkedHashMap<>();
    private long serial;

    ConnectionTickets(Node node) {
        this.node = node;
    }

    static Refusal none() {
        return new Refusal(Code.NO_TICKET, "The ticket is unknown, spent or expired. Ask for another.");
    }

    /** Finds the setup for a key, unless it is older than a refresh, whose new shares its seeds could expose. */
    synchronized Optional<Setup> setup(KeyInfo key, long refreshedMillis, long nowMillis) {
        if (key.suite().setup().isEmpty()) {
            return Optional.of(Setup.NONE);
        }
        return Optional.ofNullable(setups.get(new Kind(key)))
                .filter(established -> established.isAfter(refreshedMillis, nowMillis))
                .map(Established::setup);
    }

    synchronized void putSetup(KeyInfo key, Setup setup, long startedMillis) {
        dropSetup(key);
        setups.put(new Kind(key), new Established(setup, startedMillis, System.nanoTime()));
    }

    synchronized void dropSetup(KeyInfo key) {
        Established old = setups.remove(new Kind(key));
        if (old != null) {
            dropIf(held -> new Kind(held.grant.loaded().info()).equals(new Kind(key)));
            old.setup().wipe();
        }
    }

    /** Keeps a ticket in place of the key's last, and makes room by dropping the oldest. Fails at the client's cap. */
    synchronized Optional<Issued> put(Grant grant, Ticket ticket, boolean warm) {
        SharingId key = grant.target().key();
        drop(key);
        ByteString id = ByteString.copyFrom(
                ByteBuffer.allocate(Long.BYTES).putLong(++serial).array());
        Issued fresh = new Issued(grant, ticket, warm, id);
        if (issued.size() >= node.limits.ticketsPerConnection()) {
            dropOldest();
        }
        while (!node.tickets.take(key.client(), 1)) {
            if (!dropOldest()) {
                return Optional.empty();
            }
        }
        while (!node.ticketBytes.take("", fresh.bytes)) {
            if (!dropOldest()) {
                // A connection may always have one, or it could not sign. The cap on connections bounds these.
                node.ticketBytes.add("", fresh.bytes);
                break;
            }
        }
        issued.put(key, fresh);
        return Optional.of(fresh);
    }

    /** Removes the ticket with this id, and returns it unless it has expired. */
    synchronized Optional<Issued> spend(ByteString id) {
        for (Issued held : issued.values()) {
            if (held.id.equals(id)) {
                drop(held.grant.target().key());
                return isExpired(held) ? Optional.empty() : Optional.of(held);
            }
        }
        return Optional.empty();
    }

    synchronized void drop(SharingId key) {
        Issued old = issued.remove(key);
        if (old != null) {
            node.tickets.release(key.client(), 1);
            node.ticketBytes.release("", old.bytes);
        }
    }

    synchronized void expire() {
        dropIf(this::isExpired);
    }

    synchronized void clear() {
        dropIf(held -> true);
        setups.values().forEach(established -> established.setup().wipe());
        setups.clear();
    }

    private boolean isExpired(Issued held) {
        return System.nanoTime() - held.issuedNanos
                > node.limits.ticketLifetime().toNanos();
    }

    private boolean dropOldest() {
        if (issued.isEmpty()) {
            return false;
        }
        drop(issued.keySet().iterator().next());
        return true;
    }

    private void dropIf(Predicate<Issued> condition) {
        for (Issued held : List.copyOf(issued.values())) {
            if (condition.test(held)) {
                drop(held.grant.target().key());
            }
        }
    }
}
