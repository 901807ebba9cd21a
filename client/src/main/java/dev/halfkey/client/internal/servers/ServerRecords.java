package dev.halfkey.client.internal.servers;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.internal.store.Home;
import dev.halfkey.proto.store.ServerRecord;
import java.util.function.UnaryOperator;

/** Reads and changes the home's record of a server. */
final class ServerRecords {
    private ServerRecords() {}

    static ServerRecord read(Home home, String name) {
        return home.servers()
                .read(name)
                .orElseThrow(() -> new SigningException(
                        ErrorCode.NOT_FOUND,
                        "No server is named '" + name + "'. This home knows "
                                + home.servers().names() + ". Enrol with it under that name first."));
    }

    /** Writes a change even on an interrupted thread: a server can bring an interrupt about by answering late. */
    static ServerRecord change(Home home, String name, UnaryOperator<ServerRecord.Builder> change) {
        boolean interrupted = Thread.interrupted();
        try {
            return home.locks().forHome(() -> {
                ServerRecord changed =
                        change.apply(read(home, name).toBuilder()).build();
                home.servers().write(name, changed);
                return changed;
            });
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
