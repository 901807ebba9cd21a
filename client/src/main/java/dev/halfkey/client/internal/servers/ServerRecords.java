package dev.halfkey.client.internal.servers;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.internal.store.Home;
import dev.halfkey.proto.store.ServerRecord;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Reads and changes the home's record of a server. */
final class ServerRecords {
    /** How long a change that must not be lost waits for the home, whatever the deadline of its call. */
    static final long LOCK_WAIT_NANOS = TimeUnit.MINUTES.toNanos(1);

    private ServerRecords() {}

    static ServerRecord read(Home home, String name) {
        return home.servers()
                .read(name)
                .orElseThrow(() -> new SigningException(
                        ErrorCode.NOT_FOUND,
                        "No server is named '" + name + "'. This home knows "
                                + home.servers().names()
                                + ". Check the name, or enrol with it under that name first."));
    }

    static ServerRecord change(Home home, String name, long waitNanos, UnaryOperator<ServerRecord.Builder> change) {
        return underLock(home, waitNanos, () -> {
            ServerRecord changed = change.apply(read(home, name).toBuilder()).build();
            home.servers().write(name, changed);
            return changed;
        });
    }

    /** Writes even on an interrupted thread: a token may be spent, or a server may have provoked the interrupt. */
    static ServerRecord underLock(Home home, long waitNanos, Supplier<ServerRecord> write) {
        boolean interrupted = Thread.interrupted();
        try {
            return home.locks().forHome(waitNanos, write);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
