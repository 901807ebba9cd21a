package dev.halfkey.server.internal.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Runs commands in this JVM, on a server folder of the test's own. */
abstract class Shell {
    static final String PASSPHRASE = "a long passphrase";

    @TempDir
    Path dir;

    final Map<String, String> environment = new HashMap<>();
    String out;
    String err;

    @BeforeEach
    void setEnvironment() {
        environment.put("HALFKEY_DIR", serverDir().toString());
        environment.put("HALFKEY_PASSPHRASE", PASSPHRASE);
        environment.put("HALFKEY_SERVER_PASSPHRASE", PASSPHRASE);
    }

    Path serverDir() {
        return dir.resolve("server");
    }

    String file(String name) {
        return dir.resolve(name).toString();
    }

    String ok(String... args) {
        assertEquals(0, execute(args), () -> err);
        return out;
    }

    void fails(int code, String words, String... args) {
        assertEquals(code, execute(args), () -> err);
        assertEquals("", out);
        assertTrue(err.matches("halfkey-server: [ -~]*\n") && err.contains(words), err);
    }

    int execute(String... args) {
        StringWriter stdout = new StringWriter();
        StringWriter stderr = new StringWriter();
        int code = Main.execute(args, environment, new PrintWriter(stdout), new PrintWriter(stderr));
        out = stdout.toString();
        err = stderr.toString();
        return code;
    }
}
