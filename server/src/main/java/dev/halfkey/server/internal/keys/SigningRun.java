package dev.halfkey.server.internal.keys;

import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.Ticket;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.server.KeyControls;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.proto.wire.Sign;
import dev.halfkey.server.SigningPolicy;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.keys.Caller.Target;
import dev.halfkey.server.internal.keys.ConnectionTickets.Grant;
import dev.halfkey.server.internal.keys.ConnectionTickets.Issued;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.KeyTable;
import dev.halfkey.server.internal.store.SharingTable.Status;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One signature. With a good ticket, its only use of the database is the transaction that audits it. */
final class SigningRun extends ServerRun<Ticket.Signed> {
    private static final Logger LOG = LoggerFactory.getLogger(SigningRun.class);

    private final ConnectionTickets tickets;
    private final Issued spent;
    private final long started;
    private @Nullable Issued next;

    private SigningRun(
            Node node,
            ConnectionTickets tickets,
            Issued spent,
            AuditRow.Builder audit,
            Round<Ticket.Signed> first,
            long started) {
        super(node, spent.grant.target(), audit, first);
        this.tickets = tickets;
        this.spent = spent;
        this.started = started;
    }

    /** Spends the ticket, whatever follows, and asks the policy. */
    static SigningRun start(Node node, ConnectionTickets tickets, Caller caller, Sign sign, AuditRow.Builder audit)
            throws Abort {
        long started = System.nanoTime();
        Issued spent = tickets.spend(sign.getTicketId()).orElse(null);
        Target target = caller.target(sign.getKey());
        if (spent == null || !spent.grant.target().equals(target)) {
            // A stale generation or a lock says more than a missing ticket does.
            audit.setDigest(sign.getDigest().size() <= 64 ? Caller.detached(sign.getDigest()) : ByteString.EMPTY);
            SigningChecks.signs(node.database.read(sql -> SigningChecks.held(sql, target, audit)), node.locks);
            throw ConnectionTickets.none();
        }
        audit.setKeyId(target.key().id()).setKey(spent.grant.loaded().name());
        ReceivedRequest proposal = ReceivedRequest.read(caller.name(), spent.grant.loaded(), sign);
        audit.setDigest(proposal.digestBytes()).setPath(proposal.path());
        consult(node.policy, proposal);
        return new SigningRun(node, tickets, spent, audit, spent.ticket.redeem(proposal.request()), started);
    }

    @Override
    Status admit(Sql sql) {
        return SigningChecks.signature(sql, target, spent.grant.epoch(), node.locks, audit);
    }

    @Override
    void finish(Ticket.Signed signed, DecryptionLease.@Nullable Pass pass, Response.Builder response) {
        Runnable transaction = () -> node.database.change(target.key().scope(), sql -> record(sql, pass));
        if (pass == null) {
            transaction.run();
        } else {
            pass.settle(transaction);
        }
        Grant grant = spent.grant;
        next = tickets.put(grant, spent.spare != null ? spent.spare : grant.issue(), true)
                .orElse(null);
        if (next != null) {
            response.setTicket(next.message());
        }
        node.metrics.signed(grant.loaded().info(), System.nanoTime() - started);
    }

    /** A key that signs once and is left would waste the spare, so it takes a second signature to earn one. */
    @Override
    void prepareAhead() {
        if (next != null && spent.warm) {
            next.spare = next.grant.issue();
        }
    }

    private void record(Sql sql, DecryptionLease.@Nullable Pass pass) {
        KeyControls guard = admit(sql).controls();
        KeyControls.Builder counted = guard.toBuilder().setSignatures(guard.getSignatures() + 1);
        if (pass != null) {
            pass.requireHeld(guard);
            counted.clearLeaseHolder().clearLeaseExpiresMillis();
        }
        KeyTable.setControls(sql, target.key(), counted.build());
        AuditTable.add(sql, audit.clone().setOrdinal(counted.getSignatures()), AuditTable.SIGNED, "");
    }

    private static void consult(SigningPolicy policy, ReceivedRequest proposal) {
        Optional<String> refusal;
        try {
            refusal = policy.decide(proposal).refusal();
        } catch (Exception | AssertionError | LinkageError | StackOverflowError e) {
            // The exception's text is the application's, and may not be fit for the client.
            LOG.error("The signing policy failed on {}/{}", proposal.client(), proposal.key(), e);
            refusal = Optional.of("the policy failed; see the server's log");
        }
        if (refusal.isPresent()) {
            throw new Refusal(Code.REFUSED, "Refused by the server's policy: " + refusal.get());
        }
    }
}
