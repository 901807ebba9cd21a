package dev.halfkey.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Finds what each release has left behind. */
public final class Releases {
    private Releases() {}

    /** Returns the folder of every release. */
    public static List<Path> all() throws IOException {
        return children(root());
    }

    /** Returns those of them that have a part, which the earlier ones may lack. */
    public static List<Path> having(String part) throws IOException {
        return all().stream()
                .filter(release -> Files.exists(release.resolve(part)))
                .toList();
    }

    /** Returns the folder that {@code bin/record-release} is filling. */
    public static Path recording() {
        return root().resolve(Objects.requireNonNull(System.getProperty("halfkey.record"), "run bin/record-release"));
    }

    /** Returns what a folder holds, in order. */
    public static List<Path> children(Path folder) throws IOException {
        try (Stream<Path> children = Files.list(folder)) {
            return children.sorted().toList();
        }
    }

    private static Path root() {
        return Path.of(System.getProperty("halfkey.root"), "releases");
    }
}
