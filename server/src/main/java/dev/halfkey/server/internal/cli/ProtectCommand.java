package dev.halfkey.server.internal.cli;

import dev.halfkey.common.Passphrase;
import dev.halfkey.server.internal.admin.Rotation;
import dev.halfkey.server.internal.database.StoreFailure;
import dev.halfkey.server.internal.store.KeyProtection;
import dev.halfkey.server.internal.store.MasterKeyFile;
import dev.halfkey.server.internal.store.Store;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Sets, changes or removes the protection of the key file. */
@Command(
        name = "protect",
        description = {
            "Puts master.key under a passphrase or an outside command, changes that, or removes it.",
            "The old file stays unless the new one opens."
        },
        footer = {
            "  halfkey-server protect --new-passphrase-file /run/secret",
            "  halfkey-server protect --new-command /etc/halfkey/vault-key"
        })
final class ProtectCommand extends Subcommand {
    private static final String PASSPHRASE_OPTION = "--new-passphrase-file";

    @Option(
            names = PASSPHRASE_OPTION,
            paramLabel = "FILE",
            description = "Holds the new passphrase. Default: HALFKEY_NEW_MASTER_PASSPHRASE, or a prompt.")
    @Nullable
    String passphraseFile;

    @Option(
            names = "--new-command",
            paramLabel = "PROGRAM",
            description = "Is run as 'PROGRAM wrap' and 'PROGRAM unwrap', from stdin to stdout.")
    @Nullable
    String command;

    @Option(names = "--remove", description = "Makes master.key a plain file.")
    boolean remove;

    @Override
    void run(Main main) {
        if (Collections.frequency(List.of(passphraseFile != null, command != null, remove), true) > 1) {
            throw Values.bad("Give only one of " + PASSPHRASE_OPTION + ", --new-command and --remove.");
        }
        MasterKeyFile plain = new MasterKeyFile(main.dir());
        // The variable that will open the file may be set already.
        boolean wasPlain = !plain.exists() || plain.form() == MasterKeyFile.Form.PLAIN;
        try (Store store = Store.openExisting(wasPlain ? plain : main.keyFile(), main.jdbcUrl())) {
            if (remove && wasPlain) {
                main.say(plain.path() + " is not protected, so nothing changed.");
                return;
            }
            new Rotation(store).protect(remove ? null : newProtection(main, plain));
        } catch (StoreFailure e) {
            throw e.forOperator();
        }
        main.say((remove ? "Removed the protection of " : "Protected ") + plain.path()
                + ". Copy it to every node, and restart each with the new setting."
                + (wasPlain ? " Earlier copies are still plain: destroy them, and run 'halfkey-server rotate'." : ""));
    }

    private KeyProtection newProtection(Main main, MasterKeyFile file) {
        if (command != null) {
            return MasterKeyOptions.command(main, command);
        }
        Passphrase source = new Passphrase(
                "New passphrase for " + file.path(),
                PASSPHRASE_OPTION,
                passphraseFile,
                "HALFKEY_NEW_MASTER_PASSPHRASE");
        return Passphrase.lend(source.choose(main.passphrases), KeyProtection::passphrase);
    }
}
