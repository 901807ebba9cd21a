package dev.halfkey.client.internal.store;

import dev.halfkey.common.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The real disk. Callers hold the lock that covers the file. */
public final class DurableDisk implements Disk {
    /** A folder may hold many thousands of keys, so it is searched for abandoned files only on the first write. */
    private final Set<Path> cleared = ConcurrentHashMap.newKeySet();

    @Override
    public void write(Path file, byte[] content) throws IOException {
        Path folder = PrivateFiles.followLinks(file).resolveSibling(".");
        if (cleared.add(folder)) {
            PrivateFiles.clearTemporaries(folder);
        }
        PrivateFiles.wipe(leftoverOf(file));
        PrivateFiles.replace(file, out -> out.write(content), PrivateFiles.Option.NO_CLEARING);
    }

    @Override
    public void erase(Path file) throws IOException {
        // A killed process may have left a copy of what is being erased.
        PrivateFiles.clearTemporaries(file.resolveSibling("."));
        PrivateFiles.wipe(leftoverOf(file));
        if (Files.exists(file)) {
            // Renamed first, so that a crash leaves no half-erased file in view.
            PrivateFiles.rename(file, leftoverOf(file));
            PrivateFiles.wipe(leftoverOf(file));
        }
    }

    /** Returns the name that a file has while it is being erased, or while release 1.0.0 is writing it. */
    static Path leftoverOf(Path file) {
        return file.resolveSibling("." + file.getFileName() + ".tmp");
    }
}
