package dev.halfkey.jca;

import dev.halfkey.Curve;
import dev.halfkey.SigningException;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Creates the keys of one provider's generators. JCA makes a key before it knows the alias, and a key's name on its
 * servers is for good, so a key gets a random name unless the settings give one. Like any other generated key, one with
 * a random name ends with the process unless a KeyStore has stored it.
 */
final class KeyMaker {
    private static final int NAME_BYTES = 6;

    private final Settings settings;
    private final Map<String, OpenHome> nameless = new ConcurrentHashMap<>();
    private final Set<String> generated = ConcurrentHashMap.newKeySet();
    private @Nullable OpenHome home;
    private boolean hooked;

    KeyMaker(Settings settings) {
        this.settings = settings;
    }

    static String randomName() {
        byte[] random = new byte[NAME_BYTES];
        new SecureRandom().nextBytes(random);
        return "jca-" + HexFormat.of().formatHex(random);
    }

    /** Takes note of a home that a KeyStore has opened, since a generator is given no passphrase. */
    synchronized void use(OpenHome opened) {
        if (settings.generates()) {
            home = opened;
        }
    }

    SplitKey generate(Curve curve) {
        OpenHome opened = home();
        String name = settings.generatedName();
        if (name == null) {
            name = randomName();
            deleteAtExit(name, opened);
        }
        opened.client().createKey(name, settings.specFor(curve));
        generated.add(name);
        return opened.privateKey(name);
    }

    /** Tells whether a key came from one of this provider's generators. */
    boolean isNew(String name) {
        return generated.contains(name);
    }

    private synchronized OpenHome home() {
        if (home == null) {
            home = OpenHome.open(settings, null).orElseThrow(OpenHome::locked);
        }
        return home;
    }

    private synchronized void deleteAtExit(String name, OpenHome opened) {
        if (!hooked) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> nameless.forEach(KeyMaker::discard), "halfkey-exit"));
            hooked = true;
        }
        nameless.put(name, opened);
    }

    private static void discard(String name, OpenHome opened) {
        try {
            opened.entries().deleteIfUnclaimed(name);
        } catch (SigningException e) {
            // Logging has shut down by now.
            System.err.println("The generated key '" + name + "' was never stored, and could not be removed. Delete"
                    + " it by that name. " + e.getMessage());
        }
    }
}
