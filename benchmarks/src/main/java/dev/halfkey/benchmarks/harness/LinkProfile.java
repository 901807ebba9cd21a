package dev.halfkey.benchmarks.harness;

/** A network between a client and a server: its round-trip time, and its megabits a second each way. */
public record LinkProfile(String name, double roundTripMillis, double upMbits, double downMbits) {
    /** Returns the pacing of one direction. */
    Pacer pacer(boolean up) {
        return new Pacer(Math.round(roundTripMillis * 1e6 / 2), up ? upMbits : downMbits);
    }
}
