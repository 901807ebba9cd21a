package dev.halfkey.server.internal.database;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lets many threads share one durable commit. Whoever finds no commit in progress runs every write that is waiting, so
 * a lone writer changes no thread and waits for nobody.
 */
final class GroupCommit {
    /** One caller's part of a transaction. */
    static final class Write<T> {
        final Scope scope;
        private final Function<Sql, T> work;
        private final boolean vouches;
        private @Nullable T result;
        private @Nullable RuntimeException failure;
        private boolean done;

        Write(Scope scope, Function<Sql, T> work, boolean vouches) {
            this.scope = scope;
            this.work = work;
            this.vouches = vouches;
        }

        /** Tells whether the work ran to its end, for a caller who takes all that it read to be durable. */
        boolean vouchesForWhatItRead() {
            return vouches && failure == null;
        }

        /** Runs the work, and tells whether the transaction is still fit to commit. */
        boolean run(Sql sql) {
            long before = sql.changedRows();
            failure = null;
            try {
                result = work.apply(sql);
                return true;
            } catch (StoreFailure e) {
                throw e;
            } catch (RuntimeException e) {
                failure = e;
                return sql.changedRows() == before;
            }
        }
    }

    private final Consumer<List<Write<?>>> transaction;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition finished = lock.newCondition();
    private List<Write<?>> waiting = new ArrayList<>();
    private boolean committing;

    GroupCommit(Consumer<List<Write<?>>> transaction) {
        this.transaction = transaction;
    }

    /** Returns once the work is durable. */
    <T> T submit(Write<T> write) {
        List<Write<?>> group = join(write);
        if (!group.isEmpty()) {
            lead(group);
        }
        if (write.failure != null) {
            throw write.failure;
        }
        return Objects.requireNonNull(write.result);
    }

    /** Returns the group that this thread must commit, or none if another has done the write. */
    private List<Write<?>> join(Write<?> write) {
        lock.lock();
        try {
            waiting.add(write);
            while (committing && !write.done) {
                finished.awaitUninterruptibly();
            }
            if (write.done) {
                return List.of();
            }
            committing = true;
            List<Write<?>> group = waiting;
            waiting = new ArrayList<>();
            return group;
        } finally {
            lock.unlock();
        }
    }

    private void lead(List<Write<?>> group) {
        boolean committed = false;
        RuntimeException failure = null;
        try {
            transaction.accept(group);
            committed = true;
        } catch (RuntimeException e) {
            failure = e;
        } finally {
            lock.lock();
            try {
                for (Write<?> write : group) {
                    write.done = true;
                    if (!committed) {
                        write.failure =
                                failure != null ? failure : new IllegalStateException("The commit was cut short");
                    }
                }
                committing = false;
                finished.signalAll();
            } finally {
                lock.unlock();
            }
        }
    }
}
