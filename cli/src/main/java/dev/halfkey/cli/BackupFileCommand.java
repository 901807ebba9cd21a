package dev.halfkey.cli;

import dev.halfkey.client.ClientOptions;
import dev.halfkey.client.SigningClient;
import dev.halfkey.common.Passphrase;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A subcommand that writes or reads a backup, which has the home's passphrase unless it is given its own. */
abstract class BackupFileCommand extends HomeCommand {
    @Option(
            names = "--backup-passphrase-file",
            paramLabel = "FILE",
            order = 50,
            description = "The backup's passphrase, if it is not the home's. Also HALFKEY_BACKUP_PASSPHRASE.")
    @Nullable
    String backupPassphraseFile;

    final Passphrase backupSource() {
        return new Passphrase(
                "Passphrase of the backup",
                "--backup-passphrase-file",
                backupPassphraseFile,
                "HALFKEY_BACKUP_PASSPHRASE");
    }

    /** Opens the home and passes on the backup's passphrase. */
    final void withBackup(Terminal terminal, Supplier<char[]> ofHome, BiConsumer<SigningClient, char[]> action) {
        ClientOptions options = options(terminal);
        char[] own = backupSource().given(terminal);
        char[] passphrase = ofHome.get();
        char[] ofBackup = own == null ? passphrase.clone() : own;
        try (SigningClient client = openAndWipe(terminal, passphrase, options)) {
            Passphrase.lend(ofBackup, lent -> {
                action.accept(client, lent);
                return client;
            });
        } finally {
            Arrays.fill(ofBackup, '\0');
        }
    }
}
