package dev.halfkey.server.internal.signing;

import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.Ticket;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.runtime.AuditSubject;
import dev.halfkey.server.internal.runtime.Reply;
import dev.halfkey.server.internal.runtime.RoundResult;
import dev.halfkey.server.internal.signing.ConnectionTickets.Grant;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.KeyTable;
import dev.halfkey.server.internal.store.SharingTable.Status;
import java.util.function.Function;

/** One signature, from its spent ticket to the transaction that audits it and so decides whether it leaves. */
final class SigningRun extends TicketRun<Ticket.Signed> {
    private final Authorizer authorizer;
    private final Permit permit;
    private final ReceivedRequest request;
    private final Function<Response.Builder, Reply> afterAudit;

    SigningRun(
            Authorizer authorizer,
            LinkChecks links,
            ConnectionTickets tickets,
            Permit permit,
            Grant grant,
            ReceivedRequest request,
            AuditSubject subject,
            Round<Ticket.Signed> first,
            Function<Response.Builder, Reply> afterAudit) {
        super(links, tickets, grant, subject, first);
        this.authorizer = authorizer;
        this.permit = permit;
        this.request = request;
        this.afterAudit = afterAudit;
    }

    @Override
    Status checkKey(Sql sql) {
        return authorizer.confirm(sql, grant, permit);
    }

    /** The transaction that audits the signature checks before its last message. */
    @Override
    boolean checksEveryRound() {
        return false;
    }

    @Override
    protected RoundResult finish(Ticket.Signed signed, Response.Builder response) {
        Scope scope = key().scope(target().caller().name());
        return new RoundResult(new RoundResult.Write(scope, this::record), () -> afterAudit.apply(response));
    }

    private void record(Sql sql) {
        Status status = check(sql);
        long ordinal = status.controls().getSignatures() + 1;
        KeyTable.setControls(
                sql,
                status.key(),
                status.controls().toBuilder()
                        .setSignatures(ordinal)
                        .setWatermarks(DoubleSigning.admit(sql, status.key(), grant, request))
                        .setUsage(permit.checkApproval(sql).charged(status))
                        .build());
        AuditTable.add(
                sql, subject().row(status.key()).setOrdinal(ordinal), AuditTable.SIGNED, permit.useApproval(sql));
    }
}
