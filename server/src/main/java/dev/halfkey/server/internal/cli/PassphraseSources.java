package dev.halfkey.server.internal.cli;

import dev.halfkey.ErrorCode;
import dev.halfkey.common.FileErrors;
import dev.halfkey.common.Passphrase;
import dev.halfkey.common.Prompt;
import dev.halfkey.common.Text;
import dev.halfkey.shaded.commons.io.input.CloseShieldInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The files, variables and terminal from which this command takes passphrases. */
final class PassphraseSources implements Passphrase.Inputs {
    static final String CLIENT_VARIABLE = "HALFKEY_PASSPHRASE";
    static final String SERVER_VARIABLE = "HALFKEY_SERVER_PASSPHRASE";

    private static final int MAX_PASSWORD_BYTES = 64 << 10;

    private final Main main;
    private boolean warned;

    PassphraseSources(Main main) {
        this.main = main;
    }

    /** Lends the passphrase of a server's backup that exists. */
    <T> T ofBackup(@Nullable Path file, Path backup, Function<char[], T> use) {
        return Passphrase.lend(forServer("Passphrase of " + backup, file).read(this), use);
    }

    /** Lends the passphrase for a server's new backup. */
    <T> T forNewBackup(@Nullable Path file, Path backup, Function<char[], T> use) {
        return Passphrase.lend(forServer("New passphrase for " + backup, file).choose(this), use);
    }

    /** Returns the source of a passphrase that is not the server's. */
    static Passphrase forClient(String prompt, String option, @Nullable Path file) {
        return new Passphrase(prompt, option, file == null ? null : file.toString(), CLIENT_VARIABLE);
    }

    /** Reads a database's password which, unlike a passphrase, may be empty. */
    String password(Path file) {
        try (InputStream in = open(file.toString())) {
            return Text.decode(in.readNBytes(MAX_PASSWORD_BYTES))
                    .lines()
                    .findFirst()
                    .orElse("");
        } catch (IOException e) {
            throw FileErrors.of(ErrorCode.BAD_INPUT, "read", file, e);
        }
    }

    @Override
    public InputStream open(String file) throws IOException {
        return file.equals("-") ? CloseShieldInputStream.wrap(System.in) : Files.newInputStream(Path.of(file));
    }

    @Override
    public @Nullable String variable(String name) {
        return main.variable(name).orElse(null);
    }

    @Override
    public char @Nullable [] ask(String question) {
        return Prompt.askOnConsole(question);
    }

    private Passphrase forServer(String prompt, @Nullable Path file) {
        boolean fallsBack = file == null && variable(SERVER_VARIABLE) == null && variable(CLIENT_VARIABLE) != null;
        if (fallsBack && !warned) {
            warned = true;
            main.say("Warning: using " + CLIENT_VARIABLE + ", which a client also reads. One passphrase for both"
                    + " backups opens whole keys, so set " + SERVER_VARIABLE + " to another.");
        }
        return new Passphrase(
                prompt,
                "--passphrase-file",
                file == null ? null : file.toString(),
                fallsBack ? CLIENT_VARIABLE : SERVER_VARIABLE);
    }
}
