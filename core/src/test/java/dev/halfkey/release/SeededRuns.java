package dev.halfkey.release;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;

import dev.halfkey.Curve;
import dev.halfkey.Hash;
import dev.halfkey.Scheme;
import dev.halfkey.internal.Plans;
import dev.halfkey.internal.Suites;
import dev.halfkey.internal.derive.KeyPath;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.RawSignature;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.SignRequest;
import dev.halfkey.internal.protocol.Suite;
import dev.halfkey.internal.simulation.Network.Hop;
import dev.halfkey.internal.simulation.ReshareSimulation;
import dev.halfkey.internal.simulation.Simulation;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.testing.Keys;
import dev.halfkey.testing.Releases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Takes a key through every kind of run with seeded randomness, and writes a line for each message. */
public final class SeededRuns {
    /** A longer message is recorded by its hash. */
    private static final int LONGEST = 2048;

    private static final byte[] MESSAGE = {1, 2, 3};
    private static final String PRESIGNED = "presigned";
    private static final String RESHARED = "reshared";

    private final List<String> lines = new ArrayList<>();
    private final Suite suite;
    private final Simulation key;

    private SeededRuns(Suite suite, Curve curve) throws Abort {
        this.suite = suite;
        int signers = Keys.smallest(suite, curve).key().roster().signers();
        key = new Simulation(suite, curve, signers, signers, true, new Seeded(), Runnable::run);
        key.tap(this::note).create();
    }

    /** Writes the runs of every suite on the class path that no release has yet, to a folder of the new release. */
    public static void record(String folder) throws Abort, IOException {
        Set<String> recorded = new HashSet<>();
        for (Path file : Stream.concat(files("wire/runs").stream(), files(folder).stream())
                .toList()) {
            recorded.add(file.getFileName().toString());
        }
        Path target = Files.createDirectories(Releases.recording().resolve(folder));
        for (Suite suite : Suites.all()) {
            for (String name : names(suite)) {
                if (!recorded.contains(name + ".txt")) {
                    List<String> lines = lines(name);
                    assertEquals(lines, lines(name), "a run depends on more than its seed");
                    Files.write(target.resolve(name + ".txt"), lines, StandardOpenOption.CREATE_NEW);
                }
            }
        }
    }

    /** Lists what the releases have in one folder. */
    public static List<Path> files(String folder) throws IOException {
        List<Path> files = new ArrayList<>();
        for (Path release : Releases.having(folder)) {
            files.addAll(Releases.children(release.resolve(folder)));
        }
        return files;
    }

    /**
     * From the same randomness, today's parties must say byte for byte what a release said, so that either can stand in
     * for the other. This also pins the order in which they draw it.
     */
    public static void assertRepeated(Path file) throws Abort, IOException {
        assertIterableEquals(
                Files.readAllLines(file), lines(file.getFileName().toString().replace(".txt", "")));
    }

    /** A name has the scheme, its version, the curve, and perhaps a kind of run. */
    private static List<String> names(Suite suite) {
        String prefix = suite.id().replace('/', '_') + "_";
        List<String> names = new ArrayList<>();
        (suite.isSlowToCreate() ? List.of(Curve.P256) : suite.curves()).forEach(curve -> names.add(prefix + curve));
        if (!suite.isSlowToCreate()) {
            names.add(names.get(0) + "_" + RESHARED);
        }
        if (suite.presigning(Keys.smallest(suite, suite.curves().get(0)).key()).isPresent()) {
            names.add(names.get(0) + "_" + PRESIGNED);
        }
        return names;
    }

    private static List<String> lines(String name) throws Abort {
        String[] parts = name.split("_", -1);
        SeededRuns runs = new SeededRuns(Suites.find(parts[0] + "/" + parts[1]).orElseThrow(), Curve.forName(parts[2]));
        switch (parts.length == 3 ? "" : parts[3]) {
            case PRESIGNED -> runs.presign();
            case RESHARED -> runs.reshare();
            default -> runs.signRefreshAndImport();
        }
        return runs.lines;
    }

    /** A suite whose creation is slow repeats the same setup in a refresh or import, and leaves those out. */
    private void signRefreshAndImport() throws Abort {
        SignRequest request = key.request(MESSAGE);
        note(key.sign(request));
        if (key.key().curve() == Curve.P256) {
            key.sign(Keys.request(key.clientShare(), null, request.input(), KeyPath.parse("m/0/7")));
        }
        if (!suite.isSlowToCreate()) {
            key.refresh().importKey(key.key().group().scalar(7), new byte[32]);
        }
    }

    private void presign() throws Abort {
        lines.clear();
        note(key.sign(key.request(MESSAGE), key.presign(1).get(0)));
    }

    /** Adds a server, which makes a two-party key one of DKLs23. */
    private void reshare() throws Abort {
        lines.clear();
        Roster old = key.key().roster();
        List<Integer> parties =
                new ArrayList<>(IntStream.range(0, old.size()).boxed().toList());
        List<Integer> dealers = List.copyOf(parties.subList(0, suite.sharesToRecover(old)));
        parties.add(ReshareSimulation.NEW);
        Suite next =
                Plans.isTwoParty(key.key()) ? Suites.of(Scheme.DKLS23, key.key().curve()) : suite;
        new ReshareSimulation(key, dealers, next, parties, true, old.signers()).run(this::note, Map.of(), Set.of());
    }

    private ByteString note(Hop hop, ByteString message) {
        lines.add("%s %d %s %d %s"
                .formatted(hop.phase(), hop.trip(), hop.toServer() ? "to" : "from", hop.server(), text(message)));
        return message;
    }

    private void note(RawSignature signature) {
        lines.add("SIGNATURE " + HexFormat.of().formatHex(signature.raw()));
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
