package dev.halfkey.cli.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.cli.Main;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.spec.X509EncodedKeySpec;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Runs {@code halfkey} in this process. A line is split at spaces, and {@code ./name} is a file in the folder. */
public record Cli(Path folder, Map<String, String> environment) {
    private static final String PASSPHRASE = "correct horse battery staple";

    /** The exit status, the standard output and the standard error of one run. */
    public record Result(int status, byte[] bytes, String errors) {
        /** Expects success, and returns the output without its last line break. */
        public String ok() {
            assertEquals(0, status, errors);
            return new String(bytes, UTF_8).stripTrailing();
        }

        public byte[] decoded() {
            return Base64.getDecoder().decode(ok());
        }

        /** Expects this status, no output, and one line with these words. */
        public void failed(int expected, String... words) {
            assertEquals(expected, status, errors);
            assertEquals(0, bytes.length);
            assertEquals(1, errors.lines().count(), errors);
            for (String word : words) {
                assertTrue(errors.contains(word), errors);
            }
        }
    }

    /** Returns a command whose home does not exist yet. */
    public static Cli fresh(Path folder) {
        return new Cli(folder, Map.of("HALFKEY_PASSPHRASE", PASSPHRASE)).inHome("home");
    }

    public Cli inHome(String name) {
        return with("HALFKEY_HOME", folder.resolve(name).toString());
    }

    public Cli with(String variable, String value) {
        Map<String, String> changed = new HashMap<>(environment);
        changed.put(variable, value);
        return new Cli(folder, changed);
    }

    public Path home() {
        return Path.of(environment.get("HALFKEY_HOME"));
    }

    public Result run(String line) {
        return run(line, InputStream.nullInputStream());
    }

    public Result run(String line, String input) {
        return run(line, new ByteArrayInputStream(input.getBytes(UTF_8)));
    }

    public Result run(String line, InputStream input) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int status = Main.run(arguments(line), input, out, err, environment);
        return new Result(status, out.toByteArray(), err.toString(UTF_8));
    }

    public String[] arguments(String line) {
        return Stream.of(line.split(" "))
                .filter(word -> !word.isEmpty())
                .map(word -> word.startsWith("./")
                        ? folder.resolve(word.substring(2)).toString()
                        : word)
                .toArray(String[]::new);
    }

    public Path write(String name, String content) throws IOException {
        return Files.writeString(folder.resolve(name), content);
    }

    public byte[] read(String name) throws IOException {
        return Files.readAllBytes(folder.resolve(name));
    }

    /** Has the JDK read what {@code pubkey} prints. */
    public PublicKey publicKey(String key, boolean ecdsa) throws GeneralSecurityException {
        Result der = run("pubkey " + key + " --format der");
        der.ok();
        return KeyFactory.getInstance(ecdsa ? "EC" : "Ed25519").generatePublic(new X509EncodedKeySpec(der.bytes()));
    }
}
