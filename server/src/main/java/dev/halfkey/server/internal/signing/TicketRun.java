package dev.halfkey.server.internal.signing;

import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.runtime.AuditSubject;
import dev.halfkey.server.internal.runtime.ServerRun;
import dev.halfkey.server.internal.signing.ConnectionTickets.Grant;
import dev.halfkey.server.internal.store.SharingTable.Status;
import java.util.Optional;
import java.util.Set;

/** A run from a ticket or a presignature. It stops once its key cannot sign, or one of its peers is banned. */
abstract class TicketRun<T> extends ServerRun<T> {
    final ConnectionTickets tickets;
    final Grant grant;
    private final LinkChecks links;
    private Set<Integer> linkedServers = Set.of();

    TicketRun(LinkChecks links, ConnectionTickets tickets, Grant grant, AuditSubject subject, Round<T> first) {
        super(grant.target(), grant.loaded().key(), subject, first);
        this.links = links;
        this.tickets = tickets;
        this.grant = grant;
    }

    /** Checks all but the peers. */
    abstract Status checkKey(Sql sql);

    /** Tells whether to check before every message, even if the run uses no oblivious transfer with other servers. */
    abstract boolean checksEveryRound();

    @Override
    public final Status check(Sql sql) {
        Status status = checkKey(sql);
        links.require(sql, tickets, grant, linkedServers);
        return status;
    }

    /** Any message of oblivious transfer shows that a guess was right, so none may follow a lock or ban on any node. */
    @Override
    protected final void checkBefore(Round<T> next) {
        linkedServers = next.linkedServers();
        if (checksEveryRound() || next.followsConsent() || !linkedServers.isEmpty()) {
            checkNow();
        }
    }

    @Override
    public final Optional<Pin> otherServer(int party) {
        return grant.otherServer(party);
    }

    final Status checkNow() {
        return links.database().read(this::check);
    }
}
