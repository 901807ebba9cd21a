package dev.halfkey.benchmarks.harness;

/** One direction of a link: bytes go on the line one after another, and each then travels for the same delay. */
final class Pacer {
    private final long delayNanos;
    private final double nanosPerByte;
    private long busyUntil;
    private boolean used;

    Pacer(long delayNanos, double mbits) {
        this.delayNanos = delayNanos;
        this.nanosPerByte = Byte.SIZE * 1e3 / mbits;
    }

    /** Returns when the last of some bytes, handed over now, reaches the far end. Idle time is not saved up. */
    long arrival(long now, int bytes) {
        long start = used && busyUntil - now > 0 ? busyUntil : now;
        used = true;
        busyUntil = start + Math.round(bytes * nanosPerByte);
        return busyUntil + delayNanos;
    }
}
