package dev.halfkey.server.internal.store;

import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.database.Sql;

/** Keeps a token that was made while the clock was ahead from working for that much longer. */
public final class InvitationDates {
    private InvitationDates() {}

    /** Lets each invitation that is dated in the future begin its lifetime at present. */
    public static void correct(Database database) {
        boolean needed = database.read(
                sql -> sql.one("SELECT 1 FROM invitations WHERE created_at > $now LIMIT 1", Sql.Columns::count)
                        .isPresent());
        if (needed) {
            database.change(
                    Scope.ALL,
                    sql -> sql.update("UPDATE invitations SET expires_at = $now + expires_at - created_at,"
                            + " created_at = $now WHERE created_at > $now"));
        }
    }
}
