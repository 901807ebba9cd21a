package dev.halfkey.e2e;

import dev.halfkey.client.internal.store.DurableDisk;
import dev.halfkey.client.internal.store.Home;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.SecureRandom;
import java.util.function.BiPredicate;

/** Takes a home's locks from another process or class loader. */
public final class LockHolder implements BiPredicate<Path, String> {
    /** Tells whether a key's lock can be had at once. */
    @Override
    public boolean test(Path home, String key) {
        return open(home).locks().forKeyIfFree(key, () -> key).isPresent();
    }

    /**
     * With {@code HOME KEY}, takes that key's lock. With {@code FILE}, tries to lock the whole file, as release 1.0.0
     * does. Prints "held" or "taken", and then does nothing until its input ends, like a process that was stopped.
     */
    public static void main(String[] arguments) throws IOException {
        if (arguments.length == 2) {
            open(Path.of(arguments[0])).locks().forKey(arguments[1], () -> report("held"));
        } else {
            try (FileChannel channel = FileChannel.open(Path.of(arguments[0]), StandardOpenOption.WRITE)) {
                report(channel.tryLock() == null ? "taken" : "held");
            }
        }
    }

    static Home open(Path home) {
        return new Home(home, Rig.PASSPHRASE.toCharArray(), new DurableDisk(), new SecureRandom());
    }

    private static int report(String state) {
        System.out.println(state);
        try {
            return System.in.read();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
