package dev.halfkey.integration;

import java.nio.file.Path;
import java.util.List;

/** A checkout that Maven has packaged. */
record Build(Path root) {
    static final Path CHECKOUT = Path.of(System.getProperty("halfkey.root"));

    /** This checkout, unless the property halfkey.packaged names another to be tested in its place. */
    static final Build CURRENT = new Build(Path.of(System.getProperty("halfkey.packaged", CHECKOUT.toString())));

    Path clientJar() {
        return root.resolve("client/target/halfkey-cli.jar");
    }

    Path serverJar() {
        return root.resolve("server/target/halfkey-server-cli.jar");
    }

    /** Returns a run of the halfkey command, whose arguments hold no spaces. */
    List<String> client(String line) {
        return command(clientJar(), line);
    }

    /** Returns a run of the halfkey-server command, whose arguments hold no spaces. */
    List<String> server(String line) {
        return command(serverJar(), line);
    }

    /** Lindell's arithmetic is many times slower without the optimising compiler, which costs other runs time. */
    private static List<String> command(Path jar, String line) {
        int level = line.startsWith("run ") || line.contains("lindell") ? 4 : 1;
        return Folder.java(List.of("-XX:TieredStopAtLevel=" + level, "-jar", jar.toString()), line.split(" "));
    }
}
