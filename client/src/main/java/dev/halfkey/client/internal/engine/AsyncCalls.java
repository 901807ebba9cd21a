package dev.halfkey.client.internal.engine;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.internal.net.Call;
import dev.halfkey.client.internal.servers.ClientClosedException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** Runs asynchronous calls in order, and fails each one that is still queued when too little of its time is left. */
public final class AsyncCalls {
    private final ExecutorService callers;

    /** Failing a future runs the application's callbacks, so this is not the thread that guards connections. */
    private final ScheduledThreadPoolExecutor expiry;

    AsyncCalls(ExecutorService callers, ThreadFactory expiryThread) {
        this.callers = callers;
        expiry = new ScheduledThreadPoolExecutor(1, expiryThread);
        expiry.setRemoveOnCancelPolicy(true);
    }

    /** Queues the work of a call. */
    public <T> CompletableFuture<T> submit(Call call, Supplier<T> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        AtomicBoolean taken = new AtomicBoolean();
        Runnable expire = () -> {
            if (!taken.getAndSet(true)) {
                fail(result, busy());
            }
        };
        try {
            Future<?> timer = expiry.schedule(expire, call.nanosToQueue(), TimeUnit.NANOSECONDS);
            callers.execute(() -> {
                timer.cancel(false);
                if (!taken.getAndSet(true) && !result.isDone()) {
                    run(call, work, result);
                }
            });
        } catch (RejectedExecutionException e) {
            throw closed();
        }
        return result;
    }

    /** Refuses new calls. Queued ones fail as they are reached, so no future is left hanging. */
    void stop() {
        callers.shutdown();
        expiry.shutdown();
    }

    private <T> void run(Call call, Supplier<T> work, CompletableFuture<T> result) {
        try {
            if (callers.isShutdown()) {
                throw closed();
            }
            if (call.nanosToQueue() <= 0) {
                throw busy();
            }
            call.moveToThisThread();
            result.complete(work.get());
        } catch (ClientClosedException e) {
            fail(result, closed());
        } catch (RuntimeException | Error e) {
            fail(result, e);
        }
    }

    /** Wraps the cause as {@link CompletableFuture#supplyAsync} does. */
    private static void fail(CompletableFuture<?> result, Throwable cause) {
        result.completeExceptionally(new CompletionException(cause));
    }

    private static SigningException busy() {
        return new SigningException(
                ErrorCode.BUSY,
                "Earlier signatures used up this one's time, so it was not started. Ask for fewer at once, or allow the"
                        + " client more connections or a longer timeout.");
    }

    private static SigningException closed() {
        return new SigningException(ErrorCode.BAD_INPUT, "The client is closed. Open another to sign.");
    }
}
