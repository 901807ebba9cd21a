package dev.halfkey.benchmarks.measure;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.halfkey.Traffic;
import dev.halfkey.benchmarks.harness.Relay;
import java.util.List;
import org.junit.jupiter.api.Test;

class RoundTripCounterTest {
    private Traffic meter = Traffic.of(1000, 2000, 7);

    @Test
    void trips_putTheHandshakeInTheFirstAndJoinPieces() {
        RoundTripCounter counter = new RoundTripCounter(() -> meter);
        Relay.Watcher relay = counter.watcher();

        relay.see(true, 400);
        relay.see(false, 700);
        meter = Traffic.of(1010, 2000, 7);
        relay.see(true, 50);
        relay.see(false, 60);
        meter = Traffic.of(1310, 2020, 8);
        relay.see(true, 200);
        relay.see(true, 140);
        relay.see(false, 90);
        meter = Traffic.of(1310, 2070, 9);

        assertEquals(
                List.of(new RoundTripCounter.Trip(10, 20, 450, 760), new RoundTripCounter.Trip(300, 50, 340, 90)),
                counter.trips());
    }
}
