package dev.halfkey.server.internal.keys;

import dev.halfkey.internal.identity.Pin;
import dev.halfkey.server.SigningPolicy;
import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.database.StoreFailure;
import dev.halfkey.server.internal.runtime.ShareCache;
import dev.halfkey.server.internal.store.InvitationDates;
import dev.halfkey.server.internal.store.Store;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the connections of one running server share. */
public final class Node implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Node.class);
    private static final long HEAP = Runtime.getRuntime().maxMemory();
    private static final long HEAP_PER_CACHED_SHARE = 512 << 10;
    private static final int MAX_CACHED_SHARES = 16_384;
    private static final Duration CLOCK_CHECK = Duration.ofSeconds(5);
    private static final Duration LOG_PAUSE = Duration.ofSeconds(5);

    final Store store;
    final Database database;
    final SigningPolicy policy;
    final Limits limits;
    final Metrics metrics;
    final WorkerPools pools;
    final ShareCache shares;
    final LockoutRecorder locks;
    final RefusalLog refusals;
    final DecryptionLease gate;
    final Quota connections;
    final Quota tickets;
    final Quota ticketBytes = new Quota(HEAP / 4, HEAP / 4);

    private final AtomicLong outageLogged = new AtomicLong(System.nanoTime() - LOG_PAUSE.toNanos());

    /** Starts the node's threads. The store stays the caller's to close. */
    public Node(Store store, SigningPolicy policy, Limits limits, Metrics metrics) {
        this.store = store;
        this.database = store.database();
        this.policy = policy;
        this.limits = limits;
        this.metrics = metrics;
        pools = new WorkerPools(limits);
        shares = new ShareCache(
                store, pools.allCores(), (int) Math.min(MAX_CACHED_SHARES, HEAP / HEAP_PER_CACHED_SHARE));
        locks = new LockoutRecorder(database, metrics);
        refusals = new RefusalLog(database);
        gate = new DecryptionLease(database, pools, metrics, System::nanoTime);
        connections = new Quota(limits.connections(), limits.connectionsPerClient());
        tickets = new Quota(Long.MAX_VALUE, limits.ticketsPerClient());

        // A crash may have come between an erasure and its scrub.
        database.scrub();
        pools.repeat(DecryptionLease.RENEWAL, gate::maintain);
        pools.repeat(RefusalLog.PERIOD, refusals::endPeriod);
        pools.repeat(CLOCK_CHECK, () -> InvitationDates.correct(database));
        pools.repeat(Duration.ofMillis(500), () -> {
            shares.expire();
            locks.retry();
            database.finishScrub();
        });
        metrics.gauge("halfkey.connections", connections::used);
        metrics.gauge("halfkey.tickets", tickets::used);
        metrics.gauge("halfkey.queued.requests", pools.requests.queue()::used);
        metrics.gauge("halfkey.queued.creations", pools.creations.queue()::used);
        metrics.gauge("halfkey.locks.unstored", locks::unstoredCount);
    }

    /** Starts the session of a peer that has proved a TLS key. */
    public ClientSession session(Pin peer, ClientSession.Replies replies) {
        return new ClientSession(this, peer, replies);
    }

    /** Tells whether the node could sign now. It blocks on the database. */
    public boolean isHealthy() {
        return database.isHealthy();
    }

    @Override
    public void close() {
        pools.close();
        try {
            locks.retry();
            gate.maintain();
        } catch (RuntimeException e) {
            LOG.error("Stopping with {} locks not stored; the log above names their keys", locks.unstoredCount());
        }
        try {
            refusals.endPeriod();
        } catch (StoreFailure e) {
            LOG.warn("Stopping without the last counts of repeated refusals: {}", e.getMessage());
        }
    }

    /** Logs an outage now and then, since every request meets it. */
    void failed(StoreFailure failure) {
        long last = outageLogged.get();
        long now = System.nanoTime();
        if (now - last >= LOG_PAUSE.toNanos() && outageLogged.compareAndSet(last, now)) {
            LOG.error("The database failed: {}", failure.getMessage());
        }
    }
}
