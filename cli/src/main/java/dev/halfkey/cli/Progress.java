package dev.halfkey.cli;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Shows on a terminal that slow work is still going. A prime search has no fraction done, so it shows the time. */
final class Progress {
    private static final long TICK_MILLIS = 250;
    private static final String SPINNER = "|/-\\";

    private Progress() {}

    static <T> T showing(String activity, Terminal terminal, Supplier<T> work) {
        if (!terminal.showsProgress()) {
            return work.get();
        }
        long start = System.nanoTime();
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        Runnable tick = () -> {
            long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
            char frame = SPINNER.charAt((int) (millis / TICK_MILLIS % SPINNER.length()));
            terminal.status(frame + " " + activity + ", " + millis / 1000 + " s");
        };
        Future<?> ticking = timer.scheduleAtFixedRate(tick, 4 * TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
        try {
            return work.get();
        } finally {
            ticking.cancel(false);
            // On the timer's thread, so that no tick can follow it.
            CompletableFuture.runAsync(() -> terminal.status(""), timer).join();
            timer.shutdown();
        }
    }
}
