package dev.halfkey.server.internal.lifecycle;

import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.runtime.Refusal;
import dev.halfkey.server.internal.store.ClientTable;
import dev.halfkey.server.internal.store.GenerationTable;

/**
 * Bounds the rows of keys and fences that one client can leave behind. A quota refuses only new work: it never stops
 * a signature or a delete, or the settling of a share that the server holds. Runs that are under way when a quota is
 * reached may exceed it.
 */
final class ClientQuotas {
    private static final int MAX_FENCES = 10_000;

    private ClientQuotas() {}

    /** Refuses a creation. Deleted keys count, because their rows stay. Counting them holds no lock. */
    static void checkCreation(Database database, String client, int maxKeys) {
        long keys = database.read(sql -> {
            checkFences(sql, client);
            return ClientTable.keyCount(sql, client);
        });
        if (keys >= maxKeys) {
            throw new Refusal(
                    Code.REFUSED,
                    "The client " + client + " is at the limit of " + maxKeys + " keys, deleted ones included. Ask the"
                            + " server's operator to raise it.");
        }
    }

    /** Refuses whatever could add a fence: a creation, a refresh, or the fencing of a generation that is not here. */
    static void checkFences(Sql sql, String client) {
        if (isAtFenceLimit(sql, client)) {
            throw new Refusal(
                    Code.REFUSED,
                    "The client " + client + " is at the limit of " + MAX_FENCES + " abandoned creations and refreshes."
                            + " Enrol again with a new token, which clears them.");
        }
    }

    /**
     * Frees the quota of a client whose TLS key has been replaced. A fence without a pending share only stops a run
     * that is still under way, and no run under the old TLS key can store a share.
     */
    static void afterNewTlsKey(Sql sql, String client) {
        if (isAtFenceLimit(sql, client)) {
            GenerationTable.eraseFencesWithoutShares(sql, client);
        }
    }

    private static boolean isAtFenceLimit(Sql sql, String client) {
        return GenerationTable.fenceCount(sql, client) >= MAX_FENCES;
    }
}
