package dev.halfkey.client.internal.keys;

import dev.halfkey.client.internal.keys.HeldKey.Held;
import dev.halfkey.client.internal.keys.Run.Lease;
import dev.halfkey.client.internal.net.Call;
import dev.halfkey.client.internal.net.Connection;
import dev.halfkey.client.internal.net.Failure;
import dev.halfkey.client.internal.net.Pool;
import dev.halfkey.client.internal.net.Retry;
import dev.halfkey.client.internal.net.Session;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.internal.protocol.Link;
import dev.halfkey.internal.protocol.Setup;
import dev.halfkey.proto.wire.Error;
import dev.halfkey.proto.wire.KeyRef;
import dev.halfkey.proto.wire.Open;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.shaded.protobuf.ByteString;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;

/** Finds enough servers for a signature, each on a connection that holds a ticket. The first to answer are taken. */
final class Tickets {
    private final Servers servers;
    private final Run run;
    private final Executor network;
    private final SecureRandom random;

    Tickets(Servers servers, Run run, Executor network, SecureRandom random) {
        this.servers = servers;
        this.run = run;
        this.network = network;
        this.random = random;
    }

    /** Returns as many leases as the key needs, from among the candidates. The caller releases them. */
    Map<Integer, Lease> gather(KeyInfo key, Held held, List<Integer> candidates, Call call) throws Failure, Setback {
        return servers.turnstile().pass(key.roster().serversNeeded(), call, () -> race(key, held, candidates, call));
    }

    private Map<Integer, Lease> race(KeyInfo key, Held held, List<Integer> candidates, Call call) throws Setback {
        Race race = new Race(key.roster().serversNeeded(), candidates.size());
        Map<Integer, Pool> cold = new HashMap<>();
        for (int party : candidates) {
            try {
                Pool pool = servers.pool(key.roster().parties().get(party));
                Connection warm = race.isWon() ? null : pool.acquireWithTicket(held.ref());
                if (warm == null) {
                    cold.put(party, pool);
                } else {
                    race.arrive(party, new Lease(pool, warm));
                }
            } catch (Failure failure) {
                race.fail(party, failure);
            }
        }
        List<FutureTask<?>> tasks = new ArrayList<>();
        if (!race.isWon()) {
            cold.forEach((party, pool) -> {
                Call branch = call.branch();
                Retry.Attempt<Lease> attempt = () -> Retry.run(branch, () -> fetch(key, held, party, pool, branch));
                tasks.add(new FutureTask<>(() -> race.enter(party, attempt), null));
            });
            Executor executor = tasks.size() == 1 ? Runnable::run : network;
            tasks.forEach(executor::execute);
        }
        try {
            return race.await();
        } finally {
            // Losers that have a connection carry on. The rest would pile up, a thread each, behind a hung server.
            tasks.forEach(task -> task.cancel(true));
        }
    }

    private Lease fetch(KeyInfo key, Held held, int party, Pool pool, Call call) throws Failure {
        KeyRef ref = held.ref();
        Lease lease = new Lease(pool, pool.acquire(call));
        Session session = lease.connection().session();
        try {
            // Seeds stolen before a refresh would expose the new share to a server that chose to keep the old setup.
            session.clearIfOlder(key, held.refreshedMillis());
            if (!session.hasTicket(ref)) {
                Response response = session.setup(key) == null
                        ? setUp(key, ref, party, lease, call)
                        : lease.connection().send(open(ref, ByteString.EMPTY), call);
                session.putTicket(ref, response.getTicket());
            }
            return lease;
        } catch (Failure | RuntimeException e) {
            if (e instanceof Failure failure && failure.is(Error.Code.NO_TICKET)) {
                session.clear();
            }
            lease.release();
            throw e;
        }
    }

    private Response setUp(KeyInfo key, KeyRef ref, int party, Lease lease, Call call) throws Failure {
        Link link = new Link(
                key.group(),
                new Pin(lease.pool().server().getIdentity().getPublicKey()),
                new Pin(lease.pool().server().getPin()),
                random);
        long started = System.currentTimeMillis();
        try {
            Run.Finished<Setup> finished = run.drive(
                    Map.of(party, lease),
                    () -> key.suite().setup().orElseThrow().client(link),
                    (unused, payload) -> open(ref, payload),
                    call);
            lease.connection().session().putSetup(key, finished.result(), started);
            return Objects.requireNonNull(finished.last().get(party));
        } catch (Setback setback) {
            throw setback.worst();
        }
    }

    private static Request open(KeyRef ref, ByteString setup) {
        return Request.newBuilder()
                .setOpen(Open.newBuilder().setKey(ref).setSetupPayload(setup))
                .build();
    }
}
