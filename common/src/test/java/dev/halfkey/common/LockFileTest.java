package dev.halfkey.common;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.UserPrincipal;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LockFileTest {
    @TempDir
    Path folder;

    @Test
    void heldName_excludesOtherThreads_butNotItsHolderOrOtherNames() {
        String seen = attempt("a", () -> attempt("a", () -> "again") + " " + elsewhere("a") + " " + elsewhere("b"));

        assertEquals("again busy free", seen);
        assertEquals("free", elsewhere("a"));
    }

    @Test
    void failedWork_releasesTheLock() {
        assertThrows(
                IllegalStateException.class,
                () -> attempt("a", () -> {
                    throw new IllegalStateException();
                }));

        assertEquals("free", elsewhere("a"));
    }

    @Test
    void wholeFileLockedInThisProcess_isWaitedFor() throws IOException {
        try (FileChannel channel =
                FileChannel.open(folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            channel.lock();
            assertEquals(Optional.empty(), LockFile.in(folder, "lock").run("a", 20_000_000, () -> "free"));
        }

        assertEquals("free", elsewhere("a"));
    }

    @Test
    void newLockFiles_belongToTheOwnerOfTheirFolder() throws IOException {
        try (FileSystem unix = Jimfs.newFileSystem(
                Configuration.unix().toBuilder().setAttributeViews("posix").build())) {
            UserPrincipal service = unix.getUserPrincipalLookupService().lookupPrincipalByName("service");
            Path theirs = Files.setOwner(Files.createDirectory(unix.getPath("/theirs")), service);

            LockFile.in(theirs, "lock").run("a", 0, () -> true);

            assertEquals(service, Files.getOwner(theirs.resolve("lock")));
            assertEquals(service, Files.getOwner(theirs.resolve(".turns")));
        }
    }

    private String elsewhere(String name) {
        return CompletableFuture.supplyAsync(() -> attempt(name, () -> "free"), work -> new Thread(work).start())
                .join();
    }

    private String attempt(String name, Supplier<String> work) {
        try {
            return LockFile.in(folder, "lock").run(name, 0, work).orElse("busy");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
