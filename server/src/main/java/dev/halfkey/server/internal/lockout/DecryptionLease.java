package dev.halfkey.server.internal.lockout;

import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.server.KeyControls;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.database.StoreFailure;
import dev.halfkey.server.internal.runtime.Metrics;
import dev.halfkey.server.internal.runtime.Refusal;
import dev.halfkey.server.internal.runtime.RoundResult;
import dev.halfkey.server.internal.runtime.WorkerPools;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.KeyId;
import dev.halfkey.server.internal.store.KeyTable;
import dev.halfkey.server.internal.store.SharingTable.Status;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets one Lindell decryption at a time run for a key, across sharings, connections, restarts and nodes
 * (CVE-2023-33242).
 *
 * <p>A request stores the lease before its round, and removes it in the transaction that records the outcome. The lease
 * expires by the database's clock, and a timer renews it while the round runs. So a slow holder keeps it, and one that
 * crashed, froze or lost the database does not. Whoever finds an expired lease counts an abandoned attempt and goes on.
 * The holder may still be running, and that is safe: a node whose lease is gone does not return the signature, and the
 * abandoned attempt counts as a leak.
 *
 * <p>A node's requests wait in a queue for each key, without a thread. Only the first asks the database.
 */
public final class DecryptionLease {
    /** How long a lease lasts unless it is renewed. */
    public static final Duration LEASE = Duration.ofSeconds(5);
    /** How often {@link #maintain} is to be called. */
    public static final Duration RENEWAL = Duration.ofSeconds(1);
    /** So many requests may wait for one key on one node. */
    public static final int MAX_WAITERS = 256;
    /** So long may a request wait. */
    public static final Duration MAX_WAIT = Duration.ofSeconds(15);

    private static final Logger LOG = LoggerFactory.getLogger(DecryptionLease.class);
    private static final Duration MAX_HOLD = Duration.ofSeconds(60);
    private static final int MAX_POLL_MILLIS = 100;

    /** One request's place in a key's queue, and then its hold on the lease. */
    public final class Claim {
        private final KeyId key;
        private final Scope scope;
        private final String holder = UUID.randomUUID().toString();
        private final long arrived = nanos.getAsLong();
        private volatile long entered;
        private int polls;

        private Claim(KeyId key, String client) {
            this.key = key;
            this.scope = key.scope(client);
        }

        /**
         * Stores the lease, or tells that another node has it. The claim must be first in its queue.
         *
         * @param check refuses a request that could not succeed, so that it never reaches the share
         */
        public boolean tryAcquire(Function<Sql, Status> check) {
            if (nanos.getAsLong() - arrived > MAX_WAIT.toNanos()) {
                throw Refusal.busy("lease wait");
            }
            Entry entry;
            try {
                entry = database.writeIfNeeded(scope, sql -> enter(sql, check.apply(sql)));
            } catch (StoreFailure e) {
                // The lease may have been stored, and no round will run under it.
                harmless.put(holder, key);
                throw e;
            }
            if (entry.abandoned()) {
                metrics.abandoned();
                LOG.warn(
                        "Found an expired lease on {}/{}, which counts as an abandoned attempt",
                        entry.sharing().getClient(),
                        entry.sharing().getName());
            }
            if (entry.locked()) {
                metrics.locked();
                throw Refusal.locked(entry.sharing().getName());
            }
            if (entry.entered()) {
                entered = nanos.getAsLong();
                holders.put(holder, this);
            }
            return entry.entered();
        }

        /** Runs a task a little later, when the other node may have left. */
        void retry(Runnable task) {
            polls++;
            pools.resumeAfter(1 + ThreadLocalRandom.current().nextInt(Math.min(4 + polls, MAX_POLL_MILLIS)), task);
        }

        /**
         * Gives the lease up after a round that revealed nothing, in one transaction with the round's own write. It
         * refuses a holder whose lease is gone: others may have run since, and the key may be locked.
         */
        public void release(RoundResult.@Nullable Write write) {
            harmless.put(holder, key);
            try {
                database.change(write == null ? scope : write.scope(), sql -> {
                    if (write != null) {
                        write.work().accept(sql);
                    }
                    if (!KeyTable.releaseLease(sql, key, holder)) {
                        throw lost();
                    }
                });
            } catch (Refusal refusal) {
                clear(holder, key);
                throw refusal;
            }
            harmless.remove(holder);
        }

        /** Lets the next request try. A lease that was neither released nor ended by a lock is left to expire. */
        public void leave() {
            holders.remove(holder);
            Runnable next;
            synchronized (queues) {
                Queue<Runnable> queue = queues.get(key);
                next = queue == null ? null : queue.poll();
                if (next == null) {
                    queues.remove(key);
                }
            }
            if (next != null) {
                pools.resume(next);
            }
        }

        private Entry enter(Sql sql, Status status) {
            KeyControls controls = status.controls();

            boolean abandoned =
                    !controls.getLeaseHolder().isEmpty() && !harmless.containsKey(controls.getLeaseHolder());
            if (abandoned && controls.getLeaseExpiresMillis() > status.now()) {
                if (controls.getLeaseExpiresMillis() > status.now() + LEASE.toMillis()) {
                    // The clock has been set back. A live holder keeps renewing, and a dead one must not keep the key.
                    KeyTable.renewLease(sql, key, controls.getLeaseHolder(), LEASE.toMillis());
                }
                return new Entry(status.key(), false, false, false);
            }
            if (abandoned) {
                controls = LockoutRules.strike(controls);
                AuditRow.Builder audit = AuditTable.about("strike", status.key());
                String detail = "A signature was cut short. Abandoned attempt " + controls.getStrikes() + " of "
                        + LockoutRules.MAX_STRIKES + ".";
                AuditTable.add(
                        sql, audit, LockoutRules.isLocked(controls) ? AuditTable.LOCKED : AuditTable.ABORTED, detail);
            }
            boolean locked = LockoutRules.isLocked(controls);
            if (!locked) {
                controls = controls.toBuilder()
                        .setDecryptions(Leakage.decryptions(controls) + 1)
                        .setLeaseHolder(holder)
                        .setLeaseExpiresMillis(status.now() + LEASE.toMillis())
                        .build();
            }
            KeyTable.setControls(sql, key, controls);
            return new Entry(status.key(), !locked, abandoned, locked);
        }
    }

    private record Entry(SharingRow sharing, boolean entered, boolean abandoned, boolean locked) {}

    private final Database database;
    private final WorkerPools pools;
    private final Metrics metrics;
    private final LongSupplier nanos;

    /** For each key that has a first in line, the requests behind it. */
    private final Map<KeyId, Queue<Runnable>> queues = new HashMap<>();

    private final Map<String, Claim> holders = new ConcurrentHashMap<>();

    /** This node's leases whose rounds revealed nothing, but which an outage may have left in the database. */
    private final Map<String, KeyId> harmless = new ConcurrentHashMap<>();

    /** Starts with empty queues. Waits are measured by the given clock. */
    public DecryptionLease(Database database, WorkerPools pools, Metrics metrics, LongSupplier nanos) {
        this.database = database;
        this.pools = pools;
        this.metrics = metrics;
        this.nanos = nanos;
    }

    /** Joins a key's queue. Returns the claim if it is first; otherwise hands it to a worker when it is. */
    public Optional<Claim> join(KeyId key, String client, Consumer<Claim> whenFirst) {
        Claim claim = new Claim(key, client);
        synchronized (queues) {
            @Nullable Queue<Runnable> queue = queues.get(key);
            if (queue == null) {
                queues.put(key, new ArrayDeque<>());
                return Optional.of(claim);
            }
            if (queue.size() >= MAX_WAITERS) {
                throw Refusal.busy("lease queue");
            }
            queue.add(() -> whenFirst.accept(claim));
            return Optional.empty();
        }
    }

    /** Renews the leases of slow rounds, and removes those that an outage left. */
    public void maintain() {
        for (Claim claim : holders.values()) {
            long held = nanos.getAsLong() - claim.entered;
            if (held > RENEWAL.toNanos() / 2 && held < MAX_HOLD.toNanos()) {
                database.change(
                        claim.key.scope(), sql -> KeyTable.renewLease(sql, claim.key, claim.holder, LEASE.toMillis()));
            }
        }
        harmless.forEach((holder, key) -> {
            if (!holders.containsKey(holder)) {
                clear(holder, key);
            }
        });
    }

    private void clear(String holder, KeyId key) {
        database.change(key.scope(), sql -> KeyTable.releaseLease(sql, key, holder));
        harmless.remove(holder);
    }

    private static Refusal lost() {
        return new Refusal(Code.UNAVAILABLE, "The server took too long and dropped this signature. Try again.");
    }
}
