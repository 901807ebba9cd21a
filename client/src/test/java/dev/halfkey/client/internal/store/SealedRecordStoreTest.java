package dev.halfkey.client.internal.store;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import dev.halfkey.ErrorCode;
import dev.halfkey.proto.store.KeyRecord;
import dev.halfkey.testing.Expect;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SealedRecordStoreTest {
    @Test
    void read_otherCaseOnADiskThatIgnoresIt_isNoDamage(@TempDir Path folder) throws IOException {
        KeyRecord record = KeyRecord.newBuilder().setName("Release").build();
        try (Home home = open(folder.resolve("home"))) {
            home.keys().write("Release", record);
        }
        try (FileSystem mac = Jimfs.newFileSystem(Configuration.osX())) {
            Path copy = mac.getPath("/home");
            Files.createDirectories(copy.resolve("keys"));
            for (String file : new String[] {"secrets", "keys/Release.key"}) {
                Files.write(
                        copy.resolve(file),
                        Files.readAllBytes(folder.resolve("home").resolve(file)));
            }
            try (Home home = open(copy)) {
                assertEquals(Optional.of(record), home.keys().read("Release"));
                Expect.error(ErrorCode.ALREADY_EXISTS, () -> home.keys().read("release"), "only in case");
            }
        }
    }

    private static Home open(Path path) {
        return new Home(path, "passphrase".toCharArray(), new DurableDisk(), new SecureRandom());
    }
}
