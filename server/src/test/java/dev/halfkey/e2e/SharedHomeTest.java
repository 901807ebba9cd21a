package dev.halfkey.e2e;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.KeySpec;
import dev.halfkey.client.ClientOptions;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.internal.store.Home;
import dev.halfkey.testing.Expect;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Processes, class loaders and releases that share one home. The keys {@code a} and {@code i} share a lock file. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SharedHomeTest {
    private static final char[] PASSPHRASE = Rig.PASSPHRASE.toCharArray();

    private final List<Process> processes = new ArrayList<>();
    private Path folder;
    private Rig rig;
    private Home home;
    private String lockFile;

    @BeforeAll
    void start(@TempDir Path temporary) {
        folder = temporary;
        rig = new Rig(folder);
        rig.client().createKey("a", KeySpec.of(Curve.ED25519));
        rig.client().createKey("i", KeySpec.of(Curve.ED25519));
        home = LockHolder.open(rig.home());
        lockFile = rig.home().resolve("locks/keys-1").toString();
    }

    @AfterEach
    void killHolders() {
        processes.forEach(Processes::kill);
    }

    @AfterAll
    void stop() {
        rig.close();
    }

    @Test
    void stoppedProcess_holdsUpOnlyItsKey_andEveryWaitEnds() throws IOException {
        Path backup = folder.resolve("backup");
        rig.client().backup(backup, PASSPHRASE);
        SigningClient hasty = rig.open(rig.home(), ClientOptions.defaults().withTimeout(Duration.ofSeconds(1)));
        assertEquals("held", inAnotherProcess(rig.home().toString(), "a"));

        assertTrue(isFree("i"));
        rig.client().refresh("i");
        assertTimeoutPreemptively(Duration.ofSeconds(20), () -> {
            Expect.error(ErrorCode.BUSY, () -> hasty.refresh("a"), "key 'a'", "stopped");
            Expect.error(ErrorCode.BUSY, () -> hasty.restore(backup, PASSPHRASE), "'a'");
        });
    }

    @Test
    void firstRelease_andThisOne_excludeEachOther() throws IOException {
        assertEquals("held", inAnotherProcess(lockFile));
        assertFalse(isFree("a"));
        killHolders();

        assertEquals("held", inAnotherProcess(rig.home().toString(), "a"));
        assertEquals("taken", inAnotherProcess(lockFile));
    }

    @Test
    @SuppressWarnings("unchecked")
    void twoClassLoaders_takeTurns_andTheHolderKeepsItsLock() throws Exception {
        List<URL> classPath = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            classPath.add(Path.of(entry).toUri().toURL());
        }
        try (URLClassLoader loader =
                new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            BiPredicate<Path, String> isFreeThere =
                    (BiPredicate<Path, String>) loader.loadClass(LockHolder.class.getName())
                            .getConstructor()
                            .newInstance();

            String seenByOthers = home.locks().forKey("a", () -> {
                assertFalse(isFreeThere.test(rig.home(), "a"));
                return inAnotherProcess(lockFile);
            });

            assertEquals("taken", seenByOthers);
            assertTrue(isFreeThere.test(rig.home(), "a"));
        }
    }

    @Test
    void releasingOneKey_keepsTheLockOfAnotherInTheSameFile() {
        String seenByOthers = home.locks().forKey("a", () -> {
            assertTrue(isFree("i"));
            return inAnotherProcess(lockFile);
        });

        assertEquals("taken", seenByOthers);
    }

    @Test
    void interrupt_inAWriteOrAWait_isReportedAsOne() {
        assertInterrupted(() -> home.keys().write("a", home.keys().read("a").orElseThrow()));
        assertInterrupted(() -> rig.client().backup(folder.resolve("interrupted"), PASSPHRASE));
        assertEquals("held", inAnotherProcess(rig.home().toString(), "a"));
        assertInterrupted(() -> home.locks().forKey("a", () -> "never"));

        assertFalse(Files.exists(folder.resolve("interrupted")));
        assertTrue(home.keys().read("a").isPresent());
    }

    @Test
    void filesOfKilledProcesses_areClearedByALaterChange() throws IOException {
        List<Path> left = new ArrayList<>();
        for (String name : List.of(
                ".secrets.tmp", "keys/.gone.key.tmp", "keys/.halfkey-0-1f.tmp", "servers/.default.server.tmp")) {
            left.add(Files.writeString(rig.home().resolve(name), "partial"));
        }
        Path inUse = Files.writeString(rig.home().resolve("keys/.b.key.tmp"), "partial");
        assertEquals("held", inAnotherProcess(rig.home().resolve("locks/keys-2").toString()));

        rig.open(rig.home()).createKey("c", KeySpec.of(Curve.ED25519));

        assertEquals(List.of(), left.stream().filter(Files::exists).toList());
        assertTrue(Files.exists(inUse));
    }

    private static void assertInterrupted(Runnable operation) {
        Thread.currentThread().interrupt();
        try {
            Expect.error(ErrorCode.UNAVAILABLE, operation::run, "Interrupted");
            assertTrue(Thread.currentThread().isInterrupted());
        } finally {
            Thread.interrupted();
        }
    }

    private boolean isFree(String key) {
        return home.locks().forKeyIfFree(key, () -> key).isPresent();
    }

    private String inAnotherProcess(String... arguments) {
        List<String> command = Processes.java(LockHolder.class.getName(), arguments);
        try {
            Process process = new ProcessBuilder(command).start();
            processes.add(process);
            return process.inputReader().readLine();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }
}
