package dev.halfkey.server.internal.keys;

import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.server.KeyControls;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.database.StoreFailure;
import dev.halfkey.server.internal.lockout.Leakage;
import dev.halfkey.server.internal.lockout.LockoutRules;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.KeyTable;
import dev.halfkey.server.internal.store.SharingId;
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
 * Lets one gated round at a time run for a key, across connections, restarts and nodes (CVE-2023-33242).
 *
 * <p>A holder stores a mark before the round, and removes it in the transaction that records the outcome. The mark is a
 * lease by the database's clock, which a timer renews while the round runs. So a slow holder keeps the gate, and one
 * that crashed, froze or lost the database does not. Whoever finds an expired mark records a strike and goes on. The
 * guess may be wrong, and safety does not rest on it: a holder whose mark is gone releases nothing, and its strike
 * counts as a leak.
 *
 * <p>A node's requests wait in a queue for each key, without a thread. Only the first asks the database.
 */
final class DecryptionLease {
    static final Duration LEASE = Duration.ofSeconds(5);
    static final Duration RENEWAL = Duration.ofSeconds(1);
    static final int MAX_WAITERS = 256;
    static final Duration MAX_WAIT = Duration.ofSeconds(15);

    private static final Logger LOG = LoggerFactory.getLogger(DecryptionLease.class);
    private static final Duration MAX_HOLD = Duration.ofSeconds(60);
    private static final int MAX_POLL_MILLIS = 100;

    /** One request's way through the gate. */
    final class Pass {
        private final SharingId key;
        private final String mark = UUID.randomUUID().toString();
        private final long arrived = nanos.getAsLong();
        private volatile long entered;
        private int polls;

        private Pass(SharingId key) {
            this.key = key;
        }

        /**
         * Stores the mark, or tells that another node has the gate. The pass must be first in its queue.
         *
         * @param admission refuses a request that could not end in a signature, so that it never reaches the share
         */
        boolean tryEnter(Function<Sql, Status> admission) {
            if (nanos.getAsLong() - arrived > MAX_WAIT.toNanos()) {
                throw Refusal.busy("gate wait");
            }
            Entry entry;
            try {
                entry = database.writeIfNeeded(key.scope(), sql -> enter(sql, admission.apply(sql)));
            } catch (StoreFailure e) {
                // The mark may have been stored, and no round will run under it.
                harmless.put(mark, key);
                throw e;
            }
            if (entry.strike()) {
                metrics.struck();
                LOG.warn("Found an abandoned mark on {}/{}, which counts as a strike", key.client(), entry.name());
            }
            if (entry.locked()) {
                metrics.locked();
                throw SigningChecks.locked(entry.name());
            }
            if (entry.entered()) {
                entered = nanos.getAsLong();
                holders.put(mark, this);
            }
            return entry.entered();
        }

        /** Runs a task a little later, when the other node may have left. */
        void retry(Runnable task) {
            polls++;
            pools.resumeAfter(1 + ThreadLocalRandom.current().nextInt(Math.min(4 + polls, MAX_POLL_MILLIS)), task);
        }

        /** Refuses a holder whose mark is gone: others may have run since, and the key may be locked. */
        void requireHeld(KeyControls guard) {
            if (!guard.getLeaseHolder().equals(mark)) {
                throw lost();
            }
        }

        /** Runs the transaction that removes the mark after a round that revealed nothing. */
        void settle(Runnable transaction) {
            harmless.put(mark, key);
            try {
                transaction.run();
            } catch (Refusal refusal) {
                clear(mark, key);
                throw refusal;
            }
            harmless.remove(mark);
        }

        /** Removes the mark after a round that revealed nothing and has nothing to record. */
        void settle() {
            settle(() -> {
                if (!database.write(key.scope(), sql -> KeyTable.releaseLease(sql, key, mark))) {
                    throw lost();
                }
            });
        }

        /** Lets the next request try. A mark that was neither settled nor turned into a lock becomes a strike. */
        void leave() {
            holders.remove(mark);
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

        private Entry enter(Sql sql, Status standing) {
            KeyControls guard = standing.controls();
            String name = standing.key().getName();
            boolean strike = !guard.getLeaseHolder().isEmpty() && !harmless.containsKey(guard.getLeaseHolder());
            if (strike && guard.getLeaseExpiresMillis() > standing.now()) {
                if (guard.getLeaseExpiresMillis() > standing.now() + LEASE.toMillis()) {
                    // The clock has been set back. A live holder keeps renewing, and a dead one must not keep the key.
                    KeyTable.renewLease(sql, key, guard.getLeaseHolder(), LEASE.toMillis());
                }
                return new Entry(name, false, false, false);
            }
            if (strike) {
                guard = LockoutRules.strike(guard);
                AuditRow.Builder audit = AuditTable.about("strike", standing.key());
                String detail = "A signature was cut short. Strike " + guard.getStrikes() + " of "
                        + LockoutRules.MAX_STRIKES + ".";
                AuditTable.add(
                        sql, audit, LockoutRules.isLocked(guard) ? AuditTable.LOCKED : AuditTable.ABORTED, detail);
            }
            boolean locked = LockoutRules.isLocked(guard);
            if (!locked) {
                guard = guard.toBuilder()
                        .setDecryptions(Leakage.decryptions(guard) + 1)
                        .setLeaseHolder(mark)
                        .setLeaseExpiresMillis(standing.now() + LEASE.toMillis())
                        .build();
            }
            KeyTable.setControls(sql, key, guard);
            return new Entry(name, !locked, strike, locked);
        }
    }

    private record Entry(String name, boolean entered, boolean strike, boolean locked) {}

    private final Database database;
    private final WorkerPools pools;
    private final Metrics metrics;
    private final LongSupplier nanos;

    /** For each key that has a first in line, the requests behind it. */
    private final Map<SharingId, Queue<Runnable>> queues = new HashMap<>();

    private final Map<String, Pass> holders = new ConcurrentHashMap<>();

    /** This node's marks whose rounds revealed nothing, but which an outage may have left in the database. */
    private final Map<String, SharingId> harmless = new ConcurrentHashMap<>();

    DecryptionLease(Database database, WorkerPools pools, Metrics metrics, LongSupplier nanos) {
        this.database = database;
        this.pools = pools;
        this.metrics = metrics;
        this.nanos = nanos;
    }

    /** Joins a key's queue. Returns the pass if it is first; otherwise hands it to a worker when it is. */
    Optional<Pass> join(SharingId key, Consumer<Pass> whenFirst) {
        Pass pass = new Pass(key);
        synchronized (queues) {
            @Nullable Queue<Runnable> queue = queues.get(key);
            if (queue == null) {
                queues.put(key, new ArrayDeque<>());
                return Optional.of(pass);
            }
            if (queue.size() >= MAX_WAITERS) {
                throw Refusal.busy("gate queue");
            }
            queue.add(() -> whenFirst.accept(pass));
            return Optional.empty();
        }
    }

    /** Renews the leases of slow rounds, and removes the marks that an outage left. */
    void maintain() {
        for (Pass pass : holders.values()) {
            long held = nanos.getAsLong() - pass.entered;
            if (held > RENEWAL.toNanos() / 2 && held < MAX_HOLD.toNanos()) {
                database.change(
                        pass.key.scope(), sql -> KeyTable.renewLease(sql, pass.key, pass.mark, LEASE.toMillis()));
            }
        }
        harmless.forEach((mark, key) -> {
            if (!holders.containsKey(mark)) {
                clear(mark, key);
            }
        });
    }

    private void clear(String mark, SharingId key) {
        database.change(key.scope(), sql -> KeyTable.releaseLease(sql, key, mark));
        harmless.remove(mark);
    }

    private static Refusal lost() {
        return new Refusal(Code.UNAVAILABLE, "The server took too long and dropped this signature. Try again.");
    }
}
