package dev.halfkey.benchmarks.harness;

import dev.halfkey.benchmarks.results.Estimate;
import dev.halfkey.client.SigningKey;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Closed-loop load through the public API: each thread signs a new message as soon as it has its last signature. Any
 * failed signature fails the run.
 *
 * @param millis how long each signature took
 * @param rates the signatures a second in each of several equal slices of the run
 */
public record Load(double[] millis, double[] rates) {
    private static final int SLICES = 6;
    private static final Duration LONGEST_START = Duration.ofMinutes(3);
    private static final AtomicLong MESSAGES = new AtomicLong();

    private record Signed(long start, long end) {}

    /** Returns a message that has not been signed before. */
    public static byte[] message() {
        return ByteBuffer.allocate(32).putLong(MESSAGES.incrementAndGet()).array();
    }

    /**
     * Measures for a time. The clock starts a little after every thread has made a signature, when each has its
     * connection and setup and the queues have filled.
     */
    public static Load steady(Supplier<SigningKey> keys, int threads, Duration settling, Duration time)
            throws InterruptedException {
        long origin = System.nanoTime();
        AtomicInteger starting = new AtomicInteger(threads);
        AtomicLong begin = new AtomicLong(LONGEST_START.toNanos());
        List<Signed> all = new ArrayList<>();
        inParallel(threads, threads, index -> {
                    List<Signed> signed = new ArrayList<>();
                    for (long now = System.nanoTime() - origin; now < begin.get() + time.toNanos(); ) {
                        long start = now;
                        keys.get().sign(message());
                        now = System.nanoTime() - origin;
                        signed.add(new Signed(start, now));
                        if (signed.size() == 1 && starting.decrementAndGet() == 0) {
                            begin.set(now + settling.toNanos());
                        }
                    }
                    // A thread's first signature may have paid for a handshake.
                    return signed.stream().skip(1).toList();
                })
                .forEach(all::addAll);
        // Signatures still in flight at the end count for latency, so that the slowest are not left out.
        all.removeIf(signed -> signed.end < begin.get());
        return new Load(
                all.stream()
                        .mapToDouble(signed -> (signed.end - signed.start) / 1e6)
                        .toArray(),
                rates(all.stream().mapToLong(signed -> signed.end - begin.get()).toArray(), time.toNanos()));
    }

    /** Makes a number of signatures, or as many as there is time for, and returns how many. */
    public static long burst(SigningKey key, int threads, int count, Duration limit) throws InterruptedException {
        long deadline = System.nanoTime() + limit.toNanos();
        return inParallel(count, threads, index -> {
                    boolean inTime = deadline - System.nanoTime() > 0;
                    if (inTime) {
                        key.sign(message());
                    }
                    return inTime;
                })
                .stream()
                .filter(signed -> signed)
                .count();
    }

    /** Returns the signatures a second. */
    public Estimate rate() {
        return Estimate.mean(rates);
    }

    /** Returns the rate in each slice of a span, given when each signature ended within it. */
    static double[] rates(long[] ends, long span) {
        double[] rates = new double[SLICES];
        Arrays.stream(ends).filter(end -> end < span).forEach(end -> rates[(int) (end * SLICES / span)]++);
        return Arrays.stream(rates).map(count -> count * SLICES * 1e9 / span).toArray();
    }

    /** Work that is done once for each index. */
    interface Job<T> {
        T run(int index) throws Exception;
    }

    /** Runs a job for each index on some threads, and returns the results in order. */
    static <T> List<T> inParallel(int count, int threads, Job<T> job) throws InterruptedException {
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            List<T> results = new ArrayList<>();
            for (Future<T> result : pool.invokeAll(IntStream.range(0, count)
                    .<Callable<T>>mapToObj(index -> () -> job.run(index))
                    .toList())) {
                results.add(result.get());
            }
            return results;
        } catch (ExecutionException e) {
            throw new IllegalStateException(String.valueOf(e.getCause()), e);
        } finally {
            pool.shutdownNow();
        }
    }
}
