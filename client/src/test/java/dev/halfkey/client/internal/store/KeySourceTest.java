package dev.halfkey.client.internal.store;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.halfkey.ErrorCode;
import dev.halfkey.client.ClientOptions;
import dev.halfkey.client.SigningClient;
import dev.halfkey.client.spi.KeySource;
import dev.halfkey.proto.store.KeyRecord;
import dev.halfkey.testing.Expect;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeySourceTest {
    private static final char[] PASSPHRASE = "passphrase".toCharArray();
    private static final KeyRecord RECORD = KeyRecord.newBuilder().setName("k").build();

    @TempDir
    Path path;

    private final Vault vault = new Vault();

    /** Keeps each key, and hands out its number. */
    private static class Vault implements KeySource {
        final List<byte[]> keys = new ArrayList<>();

        @Override
        public byte[] wrap(byte[] dataKey) throws IOException {
            keys.add(dataKey.clone());
            return new byte[] {(byte) (keys.size() - 1)};
        }

        @Override
        public byte[] unwrap(byte[] wrapped) throws IOException {
            if (keys.isEmpty()) {
                throw new IOException("the vault is sealed");
            }
            return keys.get(wrapped[0]).clone();
        }
    }

    /** Always returns the same key. */
    private static final class Fixed extends Vault {
        private final int length;

        Fixed(int length) {
            this.length = length;
        }

        @Override
        public byte[] newDataKey() {
            return new byte[length];
        }

        @Override
        public byte[] unwrap(byte[] wrapped) {
            return newDataKey();
        }
    }

    @Test
    void home_movesFromASourceToAPassphraseAndBack() throws IOException {
        open(vault).keys().write("k", RECORD);
        assertEquals(2, Files.readAllBytes(path.resolve("secrets"))[8], "a version that release 1.0.0 refuses");
        Expect.error(ErrorCode.WRONG_PASSPHRASE, () -> SigningClient.open(path, PASSPHRASE), "KeySource");

        try (SigningClient client = SigningClient.open(path, vault, ClientOptions.defaults())) {
            client.changePassphrase(PASSPHRASE);
        }
        assertEquals(1, Files.readAllBytes(path.resolve("secrets"))[8]);
        Expect.error(ErrorCode.WRONG_PASSPHRASE, () -> open(vault), "changeKeySource");

        try (SigningClient client = SigningClient.open(path, PASSPHRASE)) {
            client.changeKeySource(vault);
        }
        assertEquals(Optional.of(RECORD), open(vault).keys().read("k"));
    }

    @Test
    void suppliedKey_sealsTheHomeIfItsLengthIsRight() {
        Expect.error(ErrorCode.BAD_INPUT, () -> open(new Fixed(16)).checkWritable(), "16 bytes");
        assertFalse(Home.exists(path));

        open(new Fixed(32)).keys().write("k", RECORD);
        assertEquals(Optional.of(RECORD), open(new Fixed(32)).keys().read("k"));
    }

    @Test
    void open_withAWrongOrUnreachableSource_saysWhich() {
        open(vault).keys().write("k", RECORD);

        Expect.error(ErrorCode.WRONG_PASSPHRASE, () -> open(new Fixed(32)), "wrong key");
        Expect.error(ErrorCode.WRONG_PASSPHRASE, () -> open(new Fixed(3)), "wrong key");
        Expect.error(ErrorCode.UNAVAILABLE, () -> open(new Vault()), "the vault is sealed");
    }

    @Test
    void change_toASourceThatCannotUnwrap_leavesTheHomeAsItWas() {
        Home home = open(vault);
        home.keys().write("k", RECORD);

        Expect.error(ErrorCode.BAD_INPUT, () -> home.protectWith(new SourceProtection(new Fixed(32))), "unwrap");
        assertEquals(Optional.of(RECORD), open(vault).keys().read("k"));
    }

    @Test
    void twoClientsThatMakeOneHome_agreeOnItsKey() {
        Home first = open(vault);
        Home second = open(vault);
        first.checkWritable();
        second.checkWritable();
        first.keys().write("a", RECORD);
        second.keys().write("b", RECORD);

        assertEquals(List.of(RECORD, RECORD), open(vault).keys().readAll());
    }

    private Home open(KeySource source) {
        Disk disk = new DurableDisk();
        return new Home(new FolderStore(path, disk), new SourceProtection(source), disk, new SecureRandom());
    }
}
