package dev.halfkey.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.shaded.commons.io.FileUtils;
import dev.halfkey.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the scripts in {@code bin} against stand-ins for Java and Maven, without {@code readlink -f} or cksum. */
class LauncherScriptsTest {
    private static final String JAVA = """
            for word; do
              case $word in
                -XX:DumpLoadedClassList=*) echo sun/security/ssl/Finished >"${word#*=}" ;;
                -XX:SharedArchiveFile=*/jsa) echo archive >"${word#*=}" ;;
              esac
            done
            echo "java $*"
            """;

    private Path folder;
    private Path root;

    @BeforeEach
    void unpack(@TempDir Path temporary) throws IOException {
        folder = temporary.toRealPath();
        root = Files.createDirectory(folder.resolve("my tools"));
        FileUtils.copyDirectoryToDirectory(
                Path.of(System.getProperty("halfkey.root"), "bin").toFile(), root.toFile());
        script("jdk/bin/java", JAVA);
        script("path/cksum", "exit 127");
        script("path/readlink", "case $1 in -*) exit 1 ;; esac; PATH=${PATH#*:} exec readlink \"$1\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"halfkey", "halfkey-server"})
    void launcher_throughAChainOfLinks_findsItsJar(String command) throws Exception {
        Path jar = jar(command);
        Files.createSymbolicLink(folder.resolve("linked-bin"), root.resolve("bin"));
        Files.createSymbolicLink(folder.resolve("path/relative"), Path.of("../linked-bin", command));
        Files.createSymbolicLink(folder.resolve("absolute"), folder.resolve("path/relative"));

        String printed = run("absolute", "--version").succeeded();

        assertTrue(printed.endsWith("-jar " + jar + " --version\n"), printed);
    }

    @ParameterizedTest
    @ValueSource(strings = {"keygen", "accept", "agent", "cometbft", "sign"})
    void launcher_leavesOutTheOptimisingCompiler_onlyForShortRuns(String command) throws Exception {
        jar("halfkey");

        String printed = run("my tools/bin/halfkey", command).succeeded();

        assertEquals(command.equals("sign"), printed.contains("TieredStopAtLevel=1"), printed);
    }

    @Test
    void cache_keepsAnArchiveForEachJar_andClearsWhatKilledRunsLeft() throws Exception {
        Path jar = jar("halfkey");
        run("my tools/bin/halfkey", "sign").succeeded();
        Path live = Files.createDirectory(
                folder.resolve("cache/halfkey-new." + ProcessHandle.current().pid() + ".abcdef"));
        Files.createDirectory(folder.resolve("cache/halfkey-new.2147483646.abcdef"));

        assertTrue(run("my tools/bin/halfkey", "sign").succeeded().contains("-XX:SharedArchiveFile="));
        assertEquals(List.of(live), cached("halfkey-new\\..*"));

        Files.setLastModifiedTime(Files.writeString(jar, "another release"), FileTime.fromMillis(0));
        run("my tools/bin/halfkey", "sign").succeeded();
        assertEquals(2, cached("halfkey-\\d+\\.jsa").size());
    }

    @Test
    void cache_inAFolderWithOtherFiles_erasesOnlyItsOwn() throws Exception {
        jar("halfkey");
        Path cache = Files.createDirectory(folder.resolve("cache"));
        Files.setPosixFilePermissions(cache, PosixFilePermissions.fromString("rwx------"));
        List<Path> others = new ArrayList<>();
        for (String name : List.of("new.home", "new.2147483646.abcdef", "halfkey-new.home", "halfkey-new.2147483646")) {
            others.add(Files.createDirectory(cache.resolve(name)));
        }
        for (int i = 1; i <= 5; i++) {
            others.add(Files.createFile(cache.resolve(i + ".jsa")));
            Files.setLastModifiedTime(Files.createFile(cache.resolve("halfkey-" + i + ".jsa")), FileTime.fromMillis(0));
        }

        run("my tools/bin/halfkey", "sign").succeeded();

        assertEquals(List.of(), others.stream().filter(Files::notExists).toList());
        assertEquals(4, cached("halfkey-\\d+\\.jsa").size());
    }

    @ParameterizedTest
    @ValueSource(strings = {"halfkey", "halfkey-server"})
    void launcher_inAnUnbuiltCheckout_saysWhatToRun(String command) throws Exception {
        script("my tools/mvnw", "touch built");

        Programs.Result result = run("my tools/bin/" + command, "--version");

        assertEquals(2, result.status());
        result.failedWith(root + "/bin/build");
        assertFalse(Files.exists(root.resolve("built")));
    }

    @Test
    void demo_inAnUnbuiltCheckout_builds() throws Exception {
        script("my tools/mvnw", "echo \"$*\" >built; exit 1");

        run("my tools/bin/demo").failedWith("The build failed");

        assertTrue(Files.readString(root.resolve("built")).contains("-pl cli,server,experimental -am package"));
    }

    private Path jar(String command) throws IOException {
        Path jar = Files.createDirectories(root.resolve("lib")).resolve(command + "-cli.jar");
        return Files.setLastModifiedTime(Files.createFile(jar), FileTime.fromMillis(0));
    }

    private void script(String name, String body) throws IOException {
        Path file = folder.resolve(name);
        Files.createDirectories(file.getParent());
        Files.setPosixFilePermissions(
                Files.writeString(file, "#!/bin/sh\n" + body + "\n"), PosixFilePermissions.fromString("rwx------"));
    }

    private List<Path> cached(String pattern) throws IOException {
        try (Stream<Path> files = Files.list(folder.resolve("cache"))) {
            return files.filter(file -> file.getFileName().toString().matches(pattern))
                    .toList();
        }
    }

    private Programs.Result run(String... command) throws Exception {
        return Programs.run(
                folder,
                Map.of(
                        "PATH", folder.resolve("path") + ":" + System.getenv("PATH"),
                        "JAVA_HOME", folder.resolve("jdk").toString(),
                        "HALFKEY_CACHE", folder.resolve("cache").toString()),
                Stream.concat(Stream.of("sh"), Stream.of(command)).toList());
    }
}
