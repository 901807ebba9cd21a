package dev.halfkey.server.internal.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyProgramTest {
    private static final byte[] KEY = "the secret".getBytes(StandardCharsets.UTF_8);

    @TempDir
    Path dir;

    @Test
    void program_getsItsVerbAndStdin_andNoneOfTheServersSecrets() throws IOException {
        KeyProgram program = program("printf '%s|' \"$@\" \"$VAULT_ADDR\" \"$HALFKEY_DB_PASSWORD\"; cat", 30_000);

        assertEquals("wrap|vault||the secret", new String(program.wrap(KEY), StandardCharsets.UTF_8));
        assertEquals("unwrap|vault||the secret", new String(program.unwrap(KEY), StandardCharsets.UTF_8));
    }

    @ParameterizedTest
    @CsvSource({
        "tee /dev/stderr; exit 9, exited with 9",
        "cat >&2, printed nothing",
        "head -c 70000 /dev/zero, more than 64 KiB"
    })
    void failure_isNamed_withoutWhatTheProgramPrinted(String script, String words) throws IOException {
        KeyProgram program = program(script, 30_000);

        String message =
                assertThrows(IOException.class, () -> program.wrap(KEY)).getMessage();

        assertTrue(message.contains(words), message);
        assertFalse(message.contains("the secret"), message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sleep 60", "cat; exec >&-; sleep 60"})
    void programThatHangs_timesOut(String script) throws IOException {
        KeyProgram program = program(script, 300);

        String message =
                assertThrows(IOException.class, () -> program.wrap(KEY)).getMessage();

        assertTrue(message.contains("did not finish"), message);
    }

    private KeyProgram program(String script, int millis) throws IOException {
        return new KeyProgram(
                Programs.script(dir.resolve("a program; with $pace"), script),
                Map.of("VAULT_ADDR", "vault", "HALFKEY_DB_PASSWORD", "password"),
                Duration.ofMillis(millis));
    }
}
