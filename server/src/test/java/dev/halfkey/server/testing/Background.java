package dev.halfkey.server.testing;

import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** Runs calls that are expected to block. */
public final class Background {
    private Background() {}

    /** Starts a call on a thread of its own, which does not keep the tests alive. */
    public static <T> Future<T> inBackground(Callable<T> call) {
        FutureTask<T> task = new FutureTask<>(call);
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
        return task;
    }
}
