package dev.halfkey.e2e;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.halfkey.SigningException;
import dev.halfkey.client.ClientOptions;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.spi.KeySource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Servers s0, s1 and s2 that pin each other and start when first needed, and any number of homes. */
final class RecoveryRig implements AutoCloseable {
    static final BiConsumer<String, SigningException> MUST_COVER = (name, error) -> {
        throw error;
    };

    /** Saves each of the many homes the stretching of a passphrase. */
    static final KeySource UNPROTECTED = new KeySource() {
        @Override
        public byte[] wrap(byte[] dataKey) {
            return inverted(dataKey);
        }

        @Override
        public byte[] unwrap(byte[] wrapped) {
            return inverted(wrapped);
        }
    };

    private final Path folder;
    private final List<Rig> rigs = new ArrayList<>();
    private final Map<SigningClient, Path> homes = new HashMap<>();
    private int names;

    /** Starts s0, on this database or else on SQLite. */
    RecoveryRig(Path folder, String url) {
        this.folder = folder;
        rigs.add(new Rig(folder.resolve("s0"), server -> url == null ? server : server.database(url)));
    }

    Rig rig(int index) {
        while (rigs.size() <= index) {
            Rig added = new Rig(folder.resolve("s" + rigs.size()));
            for (Rig peer : rigs) {
                peer.admin().peer("s" + rigs.size(), added.server().pin());
                added.admin().peer("s" + rigs.indexOf(peer), peer.server().pin());
            }
            rigs.add(added);
        }
        return rigs.get(index);
    }

    String newName() {
        return "n" + names++;
    }

    /** Enrols a new home with the first servers, which shuts out the user's earlier one. */
    SigningClient newHome(String user, int servers) {
        Path path = folder.resolve(newName());
        SigningClient home = SigningClient.open(path, UNPROTECTED, ClientOptions.defaults());
        homes.put(home, path);
        for (int i = 0; i < servers; i++) {
            home.enroll(rig(i).admin().invite(user), "s" + i);
        }
        return home;
    }

    /** Opens a home again, as a client that has never reached a server and so does not wait for one to restart. */
    SigningClient reopen(SigningClient home) {
        return SigningClient.open(homes.get(home), UNPROTECTED, ClientOptions.defaults());
    }

    /** Makes a home's recovery key, expects it to cover these keys, and returns the file's content. */
    byte[] createRecoveryKey(SigningClient home, String... keys) {
        Path file = folder.resolve(newName());
        assertEquals(List.of(keys), home.recovery().createKey(file, MUST_COVER));
        return read(file);
    }

    static byte[] read(Path file) {
        try {
            return Files.readAllBytes(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        homes.keySet().forEach(SigningClient::close);
        rigs.forEach(Rig::close);
    }

    private static byte[] inverted(byte[] bytes) {
        byte[] copy = bytes.clone();
        for (int i = 0; i < copy.length; i++) {
            copy[i] ^= (byte) 0xff;
        }
        return copy;
    }
}
