package dev.halfkey.e2e;

import static dev.halfkey.e2e.Signing.assertSigns;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.client.internal.store.Home;
import dev.halfkey.proto.store.KeyRecord;
import dev.halfkey.server.testing.Backend;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Real processes share a home in PostgreSQL. */
@Tag("heavy")
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DatabaseHomeProcessTest {
    private static final String HOME = "wallet";
    private static final List<String> KEYS = List.of("a", "b", "c");
    private static final int REFRESHES = 3;

    private final String url = Backend.POSTGRES.create();
    private final CountingPool pool = new CountingPool(url);
    private final SigningClient client = pool.open(HOME);
    private final List<Process> started = new ArrayList<>();
    private Rig rig;

    @BeforeEach
    void start(@TempDir Path folder) {
        rig = new Rig(folder);
        client.enroll(rig.admin().invite(HOME));
    }

    @AfterEach
    void stop() {
        started.forEach(Processes::kill);
        client.close();
        pool.close();
        rig.close();
    }

    @Test
    void twoProcesses_createRefreshAndSignTheSameKeys() throws Exception {
        List<Process> both = List.of(ready(), ready());
        for (Process process : both) {
            process.getOutputStream().close();
        }
        for (Process process : both) {
            assertEquals(0, process.waitFor());
        }

        Stream<String> created =
                both.stream().flatMap(process -> process.inputReader().lines());
        assertEquals(KEYS, created.sorted().toList());
        for (SigningKey key : KEYS.stream().map(client::key).toList()) {
            assertEquals(1 + 2 * REFRESHES, key.generation());
            assertSigns(key);
        }
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void holdersThatAreKilledOrFrozen_neitherBlockOthersNorOverwrite() throws Exception {
        client.createKey("a", Signing.P256);
        client.createKey("b", Signing.P256);
        Process killed = ready("a");
        Process frozen = ready("b");
        Processes.kill(killed);
        signal("-STOP", frozen);

        client.refresh("a");
        client.refresh("b");
        signal("-CONT", frozen);
        frozen.getOutputStream().close();

        assertEquals("BUSY", frozen.inputReader().readLine());
        assertSigns(client.key("a"));
        assertSigns(client.key("b"));
    }

    private Process ready(String... keyToHold) throws IOException {
        List<String> command = Processes.java(Child.class.getName(), url);
        command.addAll(List.of(keyToHold));
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        started.add(process);
        assertEquals("ready", process.inputReader().readLine());
        return process;
    }

    private static void signal(String signal, Process process) throws InterruptedException {
        assertTrue(Processes.succeeds(List.of("sh", "-c", "kill " + signal + " " + process.pid())));
    }

    /** Takes the database's URL, and perhaps a key to lock. It prints "ready", and goes on when its input ends. */
    static final class Child {
        private Child() {}

        public static void main(String[] arguments) {
            try (CountingPool pool = new CountingPool(arguments[0])) {
                if (arguments.length > 1) {
                    writeBackLate(DatabaseHomeTest.openHome(pool.store(HOME)), arguments[1]);
                    return;
                }
                try (SigningClient client = pool.open(HOME)) {
                    awaitStart();
                    KEYS.forEach(name -> use(client, name));
                }
            }
        }

        private static void use(SigningClient client, String name) {
            try {
                client.createKey(name, Signing.P256);
                System.out.println(name);
            } catch (SigningException e) {
                assertEquals(ErrorCode.ALREADY_EXISTS, e.code(), e::getMessage);
            }
            for (int i = 0; i < REFRESHES; i++) {
                client.refresh(name);
                assertSigns(client.key(name));
            }
        }

        private static void writeBackLate(Home home, String name) {
            try {
                home.locks().forKey(name, () -> {
                    KeyRecord old = home.keys().read(name).orElseThrow();
                    awaitStart();
                    home.keys().write(name, old);
                    return old;
                });
            } catch (SigningException e) {
                System.out.println(e.code());
            }
        }

        private static void awaitStart() {
            System.out.println("ready");
            new Scanner(System.in).hasNext();
        }
    }
}
