package dev.halfkey.client.internal.signing;

import dev.halfkey.client.internal.keys.HeldKey.Held;
import dev.halfkey.client.internal.net.Call;
import dev.halfkey.client.internal.net.Connection;
import dev.halfkey.client.internal.net.ConnectionSecrets;
import dev.halfkey.client.internal.net.Failure;
import dev.halfkey.client.internal.net.Pool;
import dev.halfkey.client.internal.net.Retry;
import dev.halfkey.client.internal.servers.ProtocolRunner;
import dev.halfkey.client.internal.servers.ProtocolRunner.Lease;
import dev.halfkey.client.internal.servers.RunFailedException;
import dev.halfkey.client.internal.servers.Servers;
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
public final class TicketFetcher {
    /** The request of a setup that holds the OT responses. From then on the server knows if its guesses were right. */
    private static final int OT_RESPONSES = 3;

    private final Servers servers;
    private final ProtocolRunner runner;
    private final Executor network;
    private final SecureRandom random;

    public TicketFetcher(Servers servers, ProtocolRunner runner, Executor network, SecureRandom random) {
        this.servers = servers;
        this.runner = runner;
        this.network = network;
        this.random = random;
    }

    /** Returns as many leases as the key needs, from among the candidates. The caller releases them. */
    Map<Integer, Lease> gather(KeyInfo key, Held held, Quorum quorum, Call call) throws Failure {
        return servers.permits().holding(key.roster().serversNeeded(), call, () -> race(key, held, quorum, call));
    }

    private Map<Integer, Lease> race(KeyInfo key, Held held, Quorum quorum, Call call) throws Failure {
        List<Integer> candidates = quorum.candidates();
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
                Retry retry = quorum.retry(party);
                Retry.Attempt<Lease> attempt = () -> retry.run(() -> fetch(key, held, party, pool, retry, branch));
                tasks.add(new FutureTask<>(() -> race.enter(party, attempt), null));
            });
            Executor executor = tasks.size() == 1 ? Runnable::run : network;
            tasks.forEach(executor::execute);
        }
        try {
            return race.await(call);
        } finally {
            // Losers that have a connection carry on. The rest would pile up, a thread each, behind a hung server.
            tasks.forEach(task -> task.cancel(true));
        }
    }

    private Lease fetch(KeyInfo key, Held held, int party, Pool pool, Retry retry, Call call) throws Failure {
        KeyRef ref = held.ref();
        Lease lease = new Lease(pool, pool.acquire(call));
        ConnectionSecrets secrets = lease.connection().secrets();
        try {
            // Seeds stolen before a refresh would expose the new share to a server that chose to keep the old setup.
            secrets.clearIfOlder(key, held.refreshedMillis());
            if (!secrets.hasTicket(ref)) {
                Response response = secrets.setup(key) == null
                        ? setUp(key, ref, party, lease, retry, call)
                        : lease.connection().send(open(ref, ByteString.EMPTY), call);
                secrets.putTicket(ref, response.getTicket());
            }
            return lease;
        } catch (Failure | RuntimeException e) {
            if (e instanceof Failure failure && failure.is(Error.Code.NO_TICKET)) {
                secrets.clear();
            }
            lease.release();
            throw e;
        }
    }

    private Response setUp(KeyInfo key, KeyRef ref, int party, Lease lease, Retry retry, Call call) throws Failure {
        Link link = new Link(
                key.group(),
                new Pin(lease.pool().server().getIdentity().getPublicKey()),
                new Pin(lease.pool().server().getPin()),
                random);
        long started = System.currentTimeMillis();
        long sentBefore = lease.connection().requestsSent();
        try {
            ProtocolRunner.Finished<Setup> finished = runner.drive(
                    Map.of(party, lease),
                    () -> key.suite().setup().orElseThrow().client(link),
                    (unused, payload) -> open(ref, payload),
                    call);
            lease.connection().secrets().putSetup(key, finished.result(), started);
            return Objects.requireNonNull(finished.last().get(party));
        } catch (RunFailedException failed) {
            if (lease.connection().requestsSent() - sentBefore >= OT_RESPONSES) {
                retry.countAbandonedSetup();
                servers.abandonedSetups().add(lease.pool().server());
            }
            throw failed;
        }
    }

    private static Request open(KeyRef ref, ByteString setup) {
        return Request.newBuilder()
                .setOpen(Open.newBuilder().setKey(ref).setSetupPayload(setup))
                .build();
    }
}
