package dev.halfkey.server.internal.policy;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.proto.server.PolicyUsage;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class UsageTest {
    private static final long HOUR = Duration.ofHours(1).toMillis();
    private static final PolicyUsage NONE = PolicyUsage.getDefaultInstance();

    @Test
    void add_randomTraffic_keepsEveryWindowWithinTheLimitInBoundedSpace() {
        Random random = new Random(1);
        TreeMap<Long, Long> signed = new TreeMap<>();
        PolicyUsage usage = NONE;
        int refused = 0;
        for (long now = 1; now < 10 * HOUR; now += 1 + random.nextInt(20_000)) {
            long amount = random.nextInt(100);
            if (Usage.exceeded(usage, sum(amount, 15_000), now).isEmpty()) {
                usage = Usage.add(usage, sum(amount, 15_000), now);
                signed.put(now, amount);
                assertTrue(totalAfter(signed, now - HOUR) <= 15_000);
                assertTrue(usage.getCountersOrThrow("sum daily").getBucketsCount() <= 62);
            } else {
                refused++;
                assertTrue(totalAfter(signed, now - HOUR - HOUR / 60) + amount > 15_000);
            }
        }
        assertTrue(refused > 100 && signed.size() > 2000, refused + " refused, " + signed.size() + " signed");
    }

    @Test
    void exceeded_oneOverTheLargestLimit_isExact() {
        BigInteger max = BigInteger.TWO.pow(256).subtract(BigInteger.ONE);
        PolicyUsage usage = Usage.add(NONE, sum(max.subtract(BigInteger.ONE), max), 5);

        assertEquals(Optional.empty(), Usage.exceeded(usage, sum(BigInteger.ONE, max), 5));
        assertEquals(
                Optional.of("its sum is limited to " + max + " in 1h, of which 1 is left"),
                Usage.exceeded(usage, sum(BigInteger.TWO, max), 5));
    }

    @Test
    void exceeded_clockSetBack_stillCounts() {
        PolicyUsage usage = Usage.add(NONE, sum(10, 10), 5 * HOUR);

        assertTrue(Usage.exceeded(usage, sum(1, 10), HOUR).isPresent());
    }

    @Test
    void add_counterOfAnotherRule_staysForTheLongestWindow() {
        List<Charge> other = List.of(new Charge("other", false, BigInteger.ONE, BigInteger.TEN, Duration.ofHours(1)));
        PolicyUsage usage = Usage.add(NONE, sum(1, 10), 0);

        assertEquals(2, Usage.add(usage, other, 366 * 24 * HOUR - 1).getCountersCount());
        assertEquals(
                Set.of("count other"),
                Usage.add(usage, other, 366 * 24 * HOUR).getCountersMap().keySet());
    }

    @Test
    void merge_copiesThatWentApart_countsWhatTheyShareOnce() {
        PolicyUsage backup = Usage.add(NONE, sum(3, 100), 0);
        PolicyUsage one = Usage.add(Usage.add(backup, sum(4, 100), 1), sum(10, 100), HOUR / 4);
        PolicyUsage other = Usage.add(backup, sum(20, 100), HOUR / 2);

        assertEquals(one, Usage.merge(one, backup));
        assertEquals(one, Usage.merge(backup, one));
        assertTrue(Usage.exceeded(Usage.merge(one, other), sum(64, 100), HOUR / 2)
                .orElseThrow()
                .endsWith(" 63 is left"));
    }

    private static long totalAfter(TreeMap<Long, Long> signed, long time) {
        return signed.tailMap(time, false).values().stream().reduce(0L, Long::sum);
    }

    private static List<Charge> sum(long amount, long max) {
        return sum(BigInteger.valueOf(amount), BigInteger.valueOf(max));
    }

    private static List<Charge> sum(BigInteger amount, BigInteger max) {
        return List.of(new Charge("daily", true, amount, max, Duration.ofHours(1)));
    }
}
