package dev.halfkey.client.internal.store;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import dev.halfkey.Curve;
import dev.halfkey.ErrorCode;
import dev.halfkey.KeySpec;
import dev.halfkey.client.SigningClient;
import dev.halfkey.proto.store.KeyRecord;
import dev.halfkey.testing.Expect;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.AclEntry;
import java.nio.file.attribute.AclFileAttributeView;
import java.security.SecureRandom;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A home on a file system in memory that has the paths and ACLs of Windows. */
class WindowsHomeTest {
    private static final char[] PASSPHRASE = "passphrase".toCharArray();
    private static final KeyRecord RECORD = KeyRecord.newBuilder().setName("k").build();

    private final FileSystem windows = Jimfs.newFileSystem(Configuration.windows().toBuilder()
            .setAttributeViews("basic", "owner", "dos", "acl")
            .build());
    private final Path path = windows.getPath("C:\\Users\\alice\\.halfkey");
    private final Home home = new Home(path, PASSPHRASE, new DurableDisk(), new SecureRandom());

    @AfterEach
    void close() throws IOException {
        windows.close();
    }

    @Test
    void write_allowsOnlyTheOwnerAndTheUser() throws IOException {
        home.keys().write("k", RECORD);
        home.keys().write("k", RECORD);

        for (Path file :
                List.of(path, path.resolve("secrets"), path.resolve("keys").resolve("k.key"))) {
            List<AclEntry> acl =
                    Files.getFileAttributeView(file, AclFileAttributeView.class).getAcl();
            assertEquals(
                    List.of(Files.getOwner(file).getName(), System.getProperty("user.name")).stream()
                            .distinct()
                            .toList(),
                    acl.stream().map(entry -> entry.principal().getName()).toList());
        }
    }

    @Test
    void createKey_withADeviceName_isRefused() {
        try (SigningClient client = SigningClient.open(path, PASSPHRASE)) {
            for (String name : List.of("nul", "CON", "com1", "Lpt9", "aux.backup")) {
                Expect.error(ErrorCode.BAD_INPUT, () -> client.createKey(name, KeySpec.of(Curve.P256)), "device");
            }
            Expect.error(ErrorCode.NOT_FOUND, () -> client.createKey("null", KeySpec.of(Curve.P256)));
        }
    }

    @Test
    void storedDeviceName_stillOpensAndCanBeErased() {
        home.keys().write("nul", RECORD);

        assertEquals(Optional.of(RECORD), home.keys().read("nul"));
        home.keys().erase("nul");
        assertFalse(home.keys().read("nul").isPresent());
    }
}
