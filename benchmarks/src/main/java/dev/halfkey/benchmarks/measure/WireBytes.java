package dev.halfkey.benchmarks.measure;

import dev.halfkey.benchmarks.measure.BenchmarkRun.Recorder;
import dev.halfkey.benchmarks.rig.Account;
import dev.halfkey.benchmarks.rig.Cluster;
import dev.halfkey.benchmarks.rig.LinkProfile;
import dev.halfkey.benchmarks.rig.Load;
import dev.halfkey.benchmarks.rig.Relay;
import dev.halfkey.benchmarks.schemes.Variant;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Counts the bytes and round trips of signatures on real sockets. */
final class WireBytes {
    /** The delay keeps round trips well apart for {@link Ledger}. */
    private static final LinkProfile LINK = new LinkProfile("", 30, 1000, 1000);

    private WireBytes() {}

    /** Counts the first signature on a new connection, and the one after it, message by message. */
    static void messages(BenchmarkRun sitting) throws IOException, InterruptedException {
        Cluster cluster = sitting.cluster();
        Account account = cluster.through(LINK);
        List<String> names = new ArrayList<>();
        try (SigningClient client = account.open(1)) {
            for (Variant variant : sitting.plan().variants()) {
                sitting.step("creating " + variant);
                names.add(Account.key(client, variant).name());
            }
        }
        for (Variant variant : sitting.plan().variants()) {
            sitting.step(variant.toString());
            try (SigningClient client = account.open(1)) {
                SigningKey key = client.key(names.remove(0));
                for (String state : List.of("cold", "warm")) {
                    Ledger ledger = new Ledger(client::traffic);
                    cluster.relays().forEach(relay -> relay.watch(ledger.watcher()));
                    key.sign(Load.message());
                    cluster.relays().forEach(relay -> relay.watch(Relay.Watcher.NONE));
                    record(
                            ledger.trips(),
                            sitting.recorder(variant).with("state", state).with("parties", variant.parties()));
                }
            }
        }
    }

    private static void record(List<Ledger.Trip> trips, Recorder recorder) {
        for (int i = 0; i < trips.size(); i++) {
            Ledger.Trip trip = trips.get(i);
            Recorder step = recorder.with("trip", i + 1);
            step.count("sent", trip.sent(), "B");
            step.count("received", trip.received(), "B");
            step.count("tlsSent", trip.tlsSent(), "B");
            step.count("tlsReceived", trip.tlsReceived(), "B");
        }
        recorder.count("trips", trips.size(), "");
        recorder.count(
                "frames",
                trips.stream().mapToLong(trip -> trip.sent() + trip.received()).sum(),
                "B");
        recorder.count(
                "tls",
                trips.stream()
                        .mapToLong(trip -> trip.tlsSent() + trip.tlsReceived())
                        .sum(),
                "B");
    }
}
