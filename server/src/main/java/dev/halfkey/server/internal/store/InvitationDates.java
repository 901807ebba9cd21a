package dev.halfkey.server.internal.store;

import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.store.ClientTable.Invitation;
import dev.halfkey.server.internal.store.TaggedTable.Stored;
import java.util.List;

/** Keeps a token that was made while the clock was ahead from working for that much longer. */
public final class InvitationDates {
    private InvitationDates() {}

    /** Lets each invitation that is dated in the future begin its lifetime at present. */
    public static void correct(Database database) {
        if (!database.read(InvitationDates::inFuture).isEmpty()) {
            database.change(Scope.ALL, sql -> {
                long now = sql.now();
                for (Invitation row : inFuture(sql)) {
                    long expires = now + row.expiresMillis() - row.createdMillis();
                    ClientTable.put(sql, new Invitation(row.secretHash(), row.client(), now, expires, row.used()));
                }
            });
        }
    }

    private static List<Invitation> inFuture(Sql sql) {
        return ClientTable.INVITATIONS.list(sql, "WHERE created_at > $now").stream()
                .filter(Stored::authentic)
                .map(Stored::row)
                .toList();
    }
}
