package dev.halfkey.server.internal.keys;

import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.internal.protocol.Link;
import dev.halfkey.internal.protocol.Setup;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.server.internal.keys.Caller.Target;
import dev.halfkey.server.internal.keys.ConnectionTickets.Grant;
import dev.halfkey.server.internal.keys.ConnectionTickets.Issued;
import dev.halfkey.server.internal.runtime.ShareCache.Loaded;
import dev.halfkey.server.internal.store.SharingTable.Status;
import org.jspecify.annotations.Nullable;

/** A request for a ticket, which may have to make a setup first. */
final class TicketIssuer {
    private final Node node;
    private final ConnectionTickets tickets;
    private final Target target;
    private final AuditRow.Builder audit;
    private final Status standing;
    private final Loaded loaded;
    private @Nullable Issued issued;

    /** Refuses a key that cannot sign, before any cryptography. */
    TicketIssuer(Node node, ConnectionTickets tickets, Target target, AuditRow.Builder audit) {
        this.node = node;
        this.tickets = tickets;
        this.target = target;
        this.audit = audit;
        tickets.drop(target.key());
        standing = node.database.read(sql -> SigningChecks.held(sql, target, audit));
        SigningChecks.signs(standing, node.locks);
        loaded = node.shares.get(standing.key(), target.generation(), standing.generationMillis());
    }

    /** Issues the ticket from the setup that the connection has. */
    Response withPresentSetup() {
        long refreshed = target.generation().getNumber() > 1 ? standing.generationMillis() : 0;
        Setup setup = tickets.setup(loaded.info(), refreshed, standing.now())
                .orElseThrow(() -> new Refusal(Code.NO_TICKET, "The connection needs a new setup for this key."));
        return Response.newBuilder().setTicket(issue(setup)).build();
    }

    /** Starts a setup, whose last message carries the ticket. */
    ServerRun<Setup> withNewSetup() {
        KeyInfo key = loaded.info();
        Setup.Protocol protocol = key.suite().setup().orElseThrow(() -> Refusal.bad("The key's scheme has no setup."));
        tickets.dropSetup(key);
        Link link = new Link(
                key.group(), target.caller().pin(), node.store.identity().pin(), node.store.random());
        return new ServerRun<>(node, target, audit, protocol.server(link)) {
            @Override
            void finish(Setup setup, DecryptionLease.@Nullable Pass pass, Response.Builder response) {
                tickets.putSetup(key, setup, standing.now());
                response.setTicket(issue(setup));
            }

            @Override
            void prepareAhead() {
                TicketIssuer.this.prepareAhead();
            }
        };
    }

    /** Makes the ticket that the first signature's response will carry. */
    void prepareAhead() {
        if (issued != null) {
            issued.spare = issued.grant.issue();
        }
    }

    private dev.halfkey.proto.wire.Ticket issue(Setup setup) {
        Grant grant = new Grant(target, loaded, standing.controls().getEpoch(), setup);
        issued = tickets.put(grant, grant.issue(), false).orElseThrow(() -> Refusal.busy("tickets per client"));
        return issued.message();
    }
}
