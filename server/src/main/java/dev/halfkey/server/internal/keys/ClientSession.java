package dev.halfkey.server.internal.keys;

import dev.halfkey.internal.codec.Wire;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.server.ClientRow;
import dev.halfkey.proto.wire.Enroll;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.proto.wire.Hello;
import dev.halfkey.proto.wire.KeyRef;
import dev.halfkey.proto.wire.Open;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.server.internal.store.ClientTable;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * One connection's requests, which come one at a time. The public methods are for the event loop and never block. The
 * rest runs on a pool, under the session's lock.
 */
public final class ClientSession {
    /** Where answers go. Each request gets exactly one, from any thread, even if the session is closed first. */
    public interface Replies {
        /** Sends a response, and then closes the connection if it is the last. */
        void send(Response response, boolean last);
    }

    private interface Task {
        void run() throws Abort;
    }

    private final Node node;
    private final Pin peer;
    private final Replies replies;
    final ConnectionTickets tickets;
    private final ReentrantLock lock = new ReentrantLock();

    private @Nullable Caller caller;
    private AuditRow.Builder audit = AuditRow.newBuilder();

    private volatile boolean greeted;
    private volatile boolean closed;
    private volatile String kind = "";
    private volatile String whyStranger = "did not get through its hello";
    private volatile @Nullable ServerRun<?> run;

    /** The name under which the connection is counted, once its client is known and in good standing. */
    private volatile @Nullable String client;

    ClientSession(Node node, Pin peer, Replies replies) {
        this.node = node;
        this.peer = peer;
        this.replies = replies;
        this.tickets = new ConnectionTickets(node);
    }

    /** Returns the client's name, or nothing while the peer is a stranger. */
    public Optional<String> client() {
        return Optional.ofNullable(client);
    }

    /** Says why the peer is a stranger, as far as is known. It is empty for a client in good standing. */
    public String whyStranger() {
        return whyStranger;
    }

    /** Tells whether the peer has said hello. */
    public boolean isGreeted() {
        return greeted;
    }

    /** Tells whether a run awaits the client's next message. */
    public boolean isInRun() {
        return run != null;
    }

    /** Starts on a request. */
    public void handle(Request request) {
        kind = request.getBodyCase().name().toLowerCase(Locale.ROOT);
        try {
            Runnable task = () -> attempt(() -> dispatch(request));
            String name = client;
            if (name != null) {
                node.pools.requests.admit(name, task);
            } else {
                // Each has its own part of the queue, so that known strangers leave room for clients that connect.
                node.pools.strangers.admit(greeted ? "stranger" : "hello", task);
            }
        } catch (Refusal busy) {
            if (request.hasSign()) {
                tickets.spend(request.getSign().getTicketId());
            }
            run = null;
            send(busy.response(), false);
        }
    }

    /** Answers a frame that was not read, and abandons the run in progress. */
    public void reject(Refusal refusal, boolean last) {
        kind = "unread";
        run = null;
        send(refusal.response(), last);
    }

    /** Drops the tickets that have expired. */
    public void expire() {
        tickets.expire();
    }

    /** Erases the connection's secrets, now or when the task in progress ends. */
    public void close() {
        closed = true;
        if (lock.tryLock()) {
            try {
                run = null;
                tickets.clear();
                String counted = client;
                client = null;
                if (counted != null) {
                    node.connections.release(counted, 1);
                }
            } finally {
                lock.unlock();
            }
        }
    }

    private void attempt(Task task) {
        lock.lock();
        try {
            if (closed) {
                // Nobody reads this. It tells the connection that the request's memory is free.
                replies.send(Refusal.unavailable().response(), true);
            } else {
                task.run();
            }
        } catch (Abort | RuntimeException | Error failure) {
            run = null;
            Refusal refusal = Refusal.unavailable();
            try {
                refusal = Failures.answer(node, failure, audit, client != null);
            } finally {
                send(refusal.response(), refusal.isLast() || !greeted);
            }
        } finally {
            lock.unlock();
            if (closed) {
                close();
            }
        }
    }

    /** Uses the time in which the client computes, unless other requests are waiting for it. */
    private void workAhead(Runnable work) {
        if (!closed && node.pools.requests.queue().used() == 0) {
            try {
                work.run();
            } catch (RuntimeException | OutOfMemoryError failure) {
                // This request has its answer already. The next will do the work itself, and report any failure.
            }
        }
    }

    private void dispatch(Request request) throws Abort {
        ServerRun<?> current = run;
        run = null;
        if (request.hasNext() && current != null) {
            checkFeatures(request);
            step(current, request.getNext().getPayload());
            return;
        }
        audit = AuditRow.newBuilder().setAction(action(request)).setClient(client().orElse(""));
        if (request.hasSign() && !Wire.FEATURES.containsAll(request.getRequiredFeaturesList())) {
            tickets.spend(request.getSign().getTicketId());
        }
        checkFeatures(request);
        if (request.hasHello() == greeted) {
            throw Refusal.bad("A connection starts with exactly one hello.");
        }
        Response.Builder response = Response.newBuilder();
        switch (request.getBodyCase()) {
            case HELLO -> response.setHello(hello(request.getHello()));
            case ENROLL -> response.setClientName(enrol(request.getEnroll()));
            case CREATE -> {
                step(
                        ShareCreationRun.create(node, caller(), request.getCreate(), audit),
                        request.getCreate().getPayload());
                return;
            }
            case REFRESH -> {
                step(
                        ShareCreationRun.refresh(node, caller(), request.getRefresh(), audit),
                        request.getRefresh().getPayload());
                return;
            }
            case SIGN -> {
                step(
                        SigningRun.start(node, tickets, caller(), request.getSign(), audit),
                        request.getSign().getPayload());
                return;
            }
            case OPEN -> {
                open(request.getOpen());
                return;
            }
            case COMMIT -> transitions(request.getCommit().getKey()).commit(request.getCommit());
            case FENCE ->
                response.setFence(transitions(request.getFence().getKey()).fence());
            case DISCARD -> transitions(request.getDiscard().getKey()).discard();
            case RETIRE ->
                response.setRetire(voiding(request.getRetire().getKey()).retire());
            case CHECK_DELETE -> transitions(request.getCheckDelete().getKey()).checkDelete();
            case DELETE -> voiding(request.getDelete().getKey()).delete();
            case NEXT -> throw Refusal.bad("No run is in progress on this connection.");
            case BODY_NOT_SET ->
                throw new Refusal(Code.UNSUPPORTED, "The server does not know this request. Upgrade the server.");
        }
        send(response.build(), false);
    }

    private Hello hello(Hello hello) {
        if (!hello.getVersionsList().contains(Wire.VERSION)) {
            throw new Refusal(
                    Code.UNSUPPORTED,
                    "The server speaks only version " + Wire.VERSION + " of the protocol. Upgrade the older side.");
        }
        identify();
        greeted = true;
        return Hello.newBuilder()
                .addVersions(Wire.VERSION)
                .addAllFeatures(Wire.FEATURES)
                .build();
    }

    private String enrol(Enroll request) {
        String name = Enrolment.enrol(node.database, peer, request, audit);
        if (client == null) {
            identify();
        }
        return name;
    }

    /** Finds the peer's name. A revoked client has one, for the audit log, but is held to a stranger's limits. */
    private void identify() {
        ClientRow row = node.database.read(sql -> ClientTable.find(sql, peer)).orElse(null);
        if (row == null) {
            whyStranger = "is not enrolled, or was replaced by a later enrolment";
            return;
        }
        whyStranger = row.getRevoked() ? "belongs to the revoked client " + row.getName() : "";
        caller = new Caller(row.getName(), peer);
        if (!row.getRevoked()) {
            if (!node.connections.take(row.getName(), 1)) {
                boolean all = node.connections.used() >= node.limits.connections();
                throw Refusal.busy(all ? "connections" : "connections per client");
            }
            client = row.getName();
        }
    }

    private Caller caller() {
        if (client == null) {
            identify();
        }
        if (caller == null) {
            throw Caller.notEnrolled();
        }
        audit.setClient(caller.name());
        return caller;
    }

    private GenerationChanges transitions(KeyRef key) {
        return new GenerationChanges(node, caller().target(key), audit);
    }

    private GenerationChanges voiding(KeyRef key) {
        tickets.drop(caller().target(key).key());
        return transitions(key);
    }

    private void open(Open open) throws Abort {
        TicketIssuer opening = new TicketIssuer(node, tickets, caller().target(open.getKey()), audit);
        if (open.getSetupPayload().isEmpty()) {
            send(opening.withPresentSetup(), false);
            workAhead(opening::prepareAhead);
        } else {
            step(opening.withNewSetup(), open.getSetupPayload());
        }
    }

    private void step(ServerRun<?> next, ByteString payload) throws Abort {
        if (next.isGated()) {
            Optional<DecryptionLease.Pass> first =
                    node.gate.join(next.target.key(), pass -> resume(next, payload, pass));
            if (first.isPresent()) {
                gated(next, payload, first.get());
            }
        } else if (next.isSlow()) {
            node.pools.creations.admit(
                    next.target.key().client(), () -> attempt(() -> answer(next, next.advance(payload, null))));
        } else {
            answer(next, next.advance(payload, null));
        }
    }

    private void resume(ServerRun<?> next, ByteString payload, DecryptionLease.Pass pass) {
        boolean[] reached = {false};
        attempt(() -> {
            reached[0] = true;
            gated(next, payload, pass);
        });
        if (!reached[0]) {
            pass.leave();
        }
    }

    private void gated(ServerRun<?> next, ByteString payload, DecryptionLease.Pass pass) throws Abort {
        Response response;
        boolean waiting = false;
        try {
            if (!pass.tryEnter(next::admit)) {
                pass.retry(() -> resume(next, payload, pass));
                waiting = true;
                return;
            }
            response = next.advance(payload, pass);
        } finally {
            if (!waiting) {
                pass.leave();
            }
        }
        answer(next, response);
    }

    private void answer(ServerRun<?> advanced, Response response) {
        run = advanced.isFinished() ? null : advanced;
        send(response, false);
        if (advanced.isFinished()) {
            workAhead(advanced::prepareAhead);
        }
    }

    private void send(Response response, boolean last) {
        node.metrics.answered(kind, response);
        replies.send(response, last);
    }

    private static void checkFeatures(Request request) {
        if (!Wire.FEATURES.containsAll(request.getRequiredFeaturesList())) {
            throw new Refusal(
                    Code.UNSUPPORTED, "The request needs a feature that the server lacks. Upgrade the server.");
        }
    }

    private String action(Request request) {
        return switch (request.getBodyCase()) {
            case OPEN -> "sign";
            case CHECK_DELETE -> "delete";
            case CREATE -> request.getCreate().getImported() ? "import" : kind;
            case HELLO, NEXT, BODY_NOT_SET -> "protocol";
            default -> kind;
        };
    }
}
