package dev.halfkey.internal.scheme.dkls;

import dev.halfkey.internal.protocol.Abort;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Work that another thread may do while this one does something else. It runs exactly once. If no thread has begun it
 * when its result is needed, the caller does it, so a busy or closed pool cannot stall a signature.
 */
final class Background<T> {
    /** The work. */
    interface Task<T> {
        T run() throws Abort;
    }

    private final Task<T> task;
    private final AtomicBoolean begun = new AtomicBoolean();
    private final CompletableFuture<T> result = new CompletableFuture<>();

    private Background(Task<T> task) {
        this.task = task;
    }

    static <T> Background<T> start(Executor workers, Task<T> task) {
        Background<T> background = new Background<>(task);
        try {
            workers.execute(background::runOnce);
        } catch (RejectedExecutionException e) {
            // join does the work.
        }
        return background;
    }

    /** Returns the result, or throws what the work threw. */
    T join() throws Abort {
        runOnce();
        try {
            return result.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Abort abort) {
                throw abort;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    private void runOnce() {
        if (!begun.getAndSet(true)) {
            try {
                result.complete(task.run());
            } catch (Abort | RuntimeException | Error e) {
                result.completeExceptionally(e);
            }
        }
    }
}
