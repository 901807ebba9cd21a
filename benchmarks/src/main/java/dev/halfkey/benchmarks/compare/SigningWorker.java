package dev.halfkey.benchmarks.compare;

import dev.halfkey.Curve;
import dev.halfkey.KeySpec;
import dev.halfkey.Scheme;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.server.SigningServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.stream.LongStream;

/** A client and a server in one JVM. It uses only the public API of 1.0.0, so it runs on any release's classes. */
public final class SigningWorker {
    private SigningWorker() {}

    /**
     * Takes a folder, a scheme and a curve. For each line of input it signs for that many milliseconds, and prints the
     * median time of a signature in nanoseconds.
     */
    public static void main(String[] args) throws IOException {
        Path folder = Path.of(args[0]);
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.US_ASCII));
        try (SigningServer server = SigningServer.builder(folder.resolve("server"))
                        .listen("127.0.0.1:0")
                        .start();
                SigningClient client = SigningClient.open(folder.resolve("home"), "a benchmark".toCharArray())) {
            client.enroll(server.admin().invite("bench"));
            SigningKey key = client.createKey("bench", KeySpec.of(Scheme.forName(args[1]), Curve.forName(args[2])));
            for (String line = orders.readLine(); line != null; line = orders.readLine()) {
                System.out.println(medianNanos(key, Long.parseLong(line)));
            }
        }
    }

    private static long medianNanos(SigningKey key, long millis) {
        LongStream.Builder samples = LongStream.builder();
        byte[] message = new byte[32];
        long deadline = System.nanoTime() + millis * 1_000_000;
        do {
            long start = System.nanoTime();
            key.sign(message);
            samples.add(System.nanoTime() - start);
        } while (deadline - System.nanoTime() > 0);
        long[] sorted = samples.build().sorted().toArray();
        return sorted[sorted.length / 2];
    }
}
