package dev.halfkey.server.internal.cli;

import dev.halfkey.common.KeyWrapper;
import dev.halfkey.common.Passphrase;
import dev.halfkey.server.MasterKeySource;
import dev.halfkey.server.internal.store.KeyProtection;
import dev.halfkey.server.internal.store.MasterKeyFile;
import dev.halfkey.server.internal.store.MasterKeyFile.Form;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The options by which every command opens a protected key file. */
final class MasterKeyOptions {
    private static final String PASSPHRASE_OPTION = "--master-passphrase-file";
    private static final String PASSPHRASE_VARIABLE = "HALFKEY_MASTER_PASSPHRASE";
    private static final String COMMAND_OPTION = "--master-key-command";
    private static final String COMMAND_VARIABLE = "HALFKEY_MASTER_KEY_COMMAND";

    @Option(
            names = PASSPHRASE_OPTION,
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description = "Holds the passphrase of a protected master.key. Default: " + PASSPHRASE_VARIABLE
                    + ", or a prompt.")
    @Nullable
    String passphraseFile;

    @Option(
            names = COMMAND_OPTION,
            paramLabel = "PROGRAM",
            scope = ScopeType.INHERIT,
            description = "Wraps and unwraps the key of a protected master.key. Default: " + COMMAND_VARIABLE + ".")
    @Nullable
    String command;

    /** Serves the store and the public API alike, so that a command unwraps the key only once. */
    static final class Source extends KeyProtection implements MasterKeySource {
        private Source(KeyProtection protection) {
            super(protection);
        }
    }

    private boolean chosen;
    private @Nullable Source protection;

    /** Returns what to add to an error about a key file that needs this form. */
    static String advice(Form needed) {
        return switch (needed) {
            case PLAIN -> " See 'halfkey-server protect --help'.";
            case PASSPHRASE -> " The passphrase goes in " + PASSPHRASE_OPTION + " or " + PASSPHRASE_VARIABLE + ".";
            case WRAPPED -> " Its program goes in " + COMMAND_OPTION + " or " + COMMAND_VARIABLE + ".";
        };
    }

    static Source command(Main main, String program) {
        if (program.isEmpty()) {
            throw Values.bad("The master key's command is empty. Name a program.");
        }
        KeyProgram keys = new KeyProgram(program, main.environment, KeyProgram.TIMEOUT);
        return new Source(KeyProtection.outside(new KeyWrapper("master key's command", keys::wrap, keys::unwrap)));
    }

    /** Returns the protection that the operator gave, or null for none. It asks or reads at most once. */
    @Nullable
    Source source(Main main) {
        if (!chosen) {
            protection = choose(main);
            chosen = true;
        }
        return protection;
    }

    private @Nullable Source choose(Main main) {
        boolean hasOption = passphraseFile != null || command != null;
        Optional<String> program = hasOption ? Optional.ofNullable(command) : main.variable(COMMAND_VARIABLE);
        boolean hasPassphrase = hasOption
                ? passphraseFile != null
                : main.variable(PASSPHRASE_VARIABLE).isPresent();
        if (program.isPresent() && hasPassphrase) {
            throw Values.bad("Both a passphrase and a command were given for master.key. Give only "
                    + (hasOption
                            ? PASSPHRASE_OPTION + " or " + COMMAND_OPTION
                            : PASSPHRASE_VARIABLE + " or " + COMMAND_VARIABLE)
                    + ".");
        }
        if (program.isPresent()) {
            return command(main, program.get());
        }
        MasterKeyFile file = new MasterKeyFile(main.dir());
        boolean needsPassphrase = file.exists() && file.form() == Form.PASSPHRASE;
        if (!hasPassphrase && !needsPassphrase) {
            return null;
        }
        Passphrase source =
                new Passphrase("Passphrase of " + file.path(), PASSPHRASE_OPTION, passphraseFile, PASSPHRASE_VARIABLE);
        return Passphrase.lend(source.read(main.passphrases), passphrase -> {
            Source given = new Source(KeyProtection.passphrase(passphrase));
            if (needsPassphrase) {
                // A wrong passphrase must fail while it is lent, to get the hint about spaces at its ends.
                new MasterKeyFile(main.dir(), given).read();
            }
            return given;
        });
    }
}
