package dev.halfkey.release;

import dev.halfkey.Curve;
import dev.halfkey.Hash;
import dev.halfkey.internal.derive.KeyPath;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.internal.protocol.Suite;
import dev.halfkey.internal.simulation.Simulation;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.testing.Keys;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;

/** Takes a key through every kind of run with seeded randomness, and writes a line for each message. */
final class SeededRuns {
    /** A longer message is recorded by its hash. */
    private static final int LONGEST = 2048;

    private SeededRuns() {}

    /** A suite whose creation is slow repeats the same setup in a refresh or import, and leaves those out. */
    static List<String> lines(Suite suite, Curve curve) throws Abort {
        int signers = Keys.smallest(suite, curve).key().roster().signers();
        List<String> lines = new ArrayList<>();
        Simulation key = new Simulation(suite, curve, signers, signers, true, new Seeded(), Runnable::run);
        key.tap((hop, message) -> {
            lines.add("%s %d %s %d %s"
                    .formatted(hop.phase(), hop.trip(), hop.toServer() ? "to" : "from", hop.server(), text(message)));
            return message;
        });
        SignRequest request = key.create().request(new byte[] {1, 2, 3});
        lines.add("SIGNATURE " + HexFormat.of().formatHex(key.sign(request).raw()));
        if (curve == Curve.P256) {
            key.sign(Keys.request(key.clientShare(), null, request.input(), KeyPath.parse("m/0/7")));
        }
        if (!suite.isSlowToCreate()) {
            key.refresh().importKey(key.key().group().scalar(7), new byte[32]);
        }
        return lines;
    }

    private static String text(ByteString message) {
        byte[] bytes = message.toByteArray();
        return bytes.length <= LONGEST
                ? "base64:" + Base64.getEncoder().encodeToString(bytes)
                : bytes.length + " bytes, sha256:"
                        + HexFormat.of().formatHex(Hash.SHA256.newDigest().digest(bytes));
    }

    /** The sequence of {@link Random} is specified, so it is the same on every JDK. */
    private static final class Seeded extends SecureRandom {
        private final Random source = new Random(1);

        @Override
        public void nextBytes(byte[] bytes) {
            source.nextBytes(bytes);
        }
    }
}
