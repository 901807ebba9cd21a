package dev.halfkey.server.internal.net;

import dev.halfkey.internal.identity.Pin;
import dev.halfkey.server.internal.runtime.RepeatCounter;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs the TLS keys that connect and are not enrolled or are revoked, at a rate that nobody can raise. */
final class StrangerLog {
    static final Duration PERIOD = Duration.ofMinutes(1);

    private static final Logger LOG = LoggerFactory.getLogger(StrangerLog.class);
    private static final int KEYS_PER_PERIOD = 10;

    private final RepeatCounter<Pin> keys = new RepeatCounter<>(KEYS_PER_PERIOD);

    void connected(String address, Pin key, String why) {
        if (keys.isFirst(key)) {
            LOG.warn("The TLS key {} connected from {} and {}", key, address, why);
        }
    }

    void endPeriod() {
        RepeatCounter.Counts<Pin> counts = keys.reset();
        long unlogged = counts.overQuota()
                + counts.repeats().values().stream().mapToLong(Long::longValue).sum();
        if (unlogged > 0) {
            LOG.warn("Connections of strangers in the last minute without a line of their own: {}", unlogged);
        }
    }
}
