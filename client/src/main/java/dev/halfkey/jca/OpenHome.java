package dev.halfkey.jca;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.KeyStoreEntries;
import dev.halfkey.client.Preflight;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.SigningKey;
import dev.halfkey.common.Passphrase;
import java.lang.ref.Cleaner;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An open client. JCA has nothing to close, so it is closed once no KeyStore or key refers to it. */
final class OpenHome {
    private static final String PASSPHRASE_VARIABLE = "HALFKEY_PASSPHRASE";
    private static final Cleaner CLEANER = Cleaner.create();

    private final Settings settings;
    private final SigningClient client;
    private final KeyStoreEntries entries;

    private OpenHome(Settings settings, SigningClient client) {
        this.settings = settings;
        this.client = client;
        this.entries = KeyStoreEntries.of(client);
    }

    /** Opens the home with a passphrase, or else with the one in the environment. Empty if there is neither. */
    static Optional<OpenHome> open(Settings settings, char @Nullable [] passphrase) {
        Preflight.checkHome(settings.home());
        char[] chosen = passphrase != null && passphrase.length > 0
                ? passphrase.clone()
                : System.getenv().getOrDefault(PASSPHRASE_VARIABLE, "").toCharArray();
        if (chosen.length == 0) {
            return Optional.empty();
        }
        SigningClient client =
                Passphrase.lend(chosen, lent -> SigningClient.open(settings.home(), lent, settings.options()));
        OpenHome home = new OpenHome(settings, client);
        CLEANER.register(home, client::close);
        return Optional.of(home);
    }

    static SigningException locked() {
        return new SigningException(
                ErrorCode.WRONG_PASSPHRASE,
                "The Halfkey home is locked. Load the KeyStore with its passphrase (in keytool, -keystore NONE and"
                        + " -storepass), or set " + PASSPHRASE_VARIABLE + ".");
    }

    SigningClient client() {
        return client;
    }

    KeyStoreEntries entries() {
        return entries;
    }

    SigningKey key(String name) {
        SigningKey key = client.key(name);
        return settings.sendsMessages() ? key.sendingMessages() : key;
    }

    SplitKey privateKey(String name) {
        return SplitKey.of(key(name), this);
    }

    /** Tells whether a password, if there is one, is other than the home's passphrase. */
    boolean isOtherPassword(char @Nullable [] password) {
        if (password == null || password.length == 0) {
            return false;
        }
        try {
            SigningClient.open(settings.home(), password).close();
            return false;
        } catch (SigningException e) {
            if (e.code() != ErrorCode.WRONG_PASSPHRASE) {
                throw e;
            }
            return true;
        }
    }
}
