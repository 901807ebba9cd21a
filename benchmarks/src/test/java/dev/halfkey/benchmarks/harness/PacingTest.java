package dev.halfkey.benchmarks.harness;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class PacingTest {
    private static final long MILLI = 1_000_000;

    /** 1,000 bytes take 1 ms up and 0.1 ms down, and then 10 ms to travel. */
    private static final LinkProfile LINK = new LinkProfile("test", 20, 8, 80);

    @Test
    void arrival_isSendingTimePlusHalfTheRoundTrip() {
        assertEquals(11 * MILLI, LINK.pacer(true).arrival(0, 1000));
        assertEquals(10 * MILLI + MILLI / 10, LINK.pacer(false).arrival(0, 1000));
    }

    @Test
    void arrival_piecesQueueForTheLineButShareTheDelay() {
        Pacer pacer = LINK.pacer(true);
        pacer.arrival(0, 3000);

        assertEquals(15 * MILLI, pacer.arrival(MILLI, 2000));
    }

    @Test
    void arrival_idleTimeIsNotSavedUp() {
        Pacer pacer = LINK.pacer(true);
        pacer.arrival(0, 1000);

        assertEquals(115 * MILLI, pacer.arrival(100 * MILLI, 5000));
    }

    @Test
    void arrival_clockMayBeNegative() {
        assertEquals(-89 * MILLI, LINK.pacer(true).arrival(-100 * MILLI, 1000));
    }

    @Test
    void rates_countEachSliceAndNothingAfterTheEnd() {
        long[] ends = {0, 499 * MILLI, 500 * MILLI, 2999 * MILLI, 3000 * MILLI};

        assertArrayEquals(new double[] {4, 2, 0, 0, 0, 2}, Load.rates(ends, 3000 * MILLI));
    }
}
