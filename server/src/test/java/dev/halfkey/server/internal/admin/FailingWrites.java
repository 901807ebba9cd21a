package dev.halfkey.server.internal.admin;

import dev.halfkey.SigningException;
import dev.halfkey.server.internal.database.StoreFailure;
import dev.halfkey.server.testing.Backend;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Triggers that make a database refuse every change after a chosen number of rows, as if its writer had died. */
final class FailingWrites {
    private static final List<String> TABLES =
            List.of("settings", "clients", "peers", "keys", "key_counts", "sharings", "generations", "fences", "audit");

    private final Path dir;
    private final String url;

    /** Adds the triggers to a database that has its tables. */
    FailingWrites(Path dir, String url) {
        this.dir = dir;
        this.url = url;
        String count = "UPDATE allowance SET writes = writes - 1;";
        List<String> statements = new ArrayList<>(List.of(
                "CREATE TABLE allowance (writes INTEGER CONSTRAINT no_writes_left CHECK (writes >= 0))",
                "INSERT INTO allowance VALUES (NULL)"));
        if (url != null) {
            statements.add("CREATE FUNCTION count_write() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN " + count
                    + " RETURN NULL; END'");
        }
        for (String table : TABLES) {
            for (String change : List.of("INSERT", "UPDATE", "DELETE")) {
                statements.add("CREATE TRIGGER %s_%s AFTER %s ON %s FOR EACH ROW %s"
                        .formatted(
                                table,
                                change,
                                change,
                                table,
                                url == null ? "BEGIN " + count + " END" : "EXECUTE FUNCTION count_write()"));
            }
        }
        Backend.execute(dir, url, statements.toArray(String[]::new));
    }

    /** Runs work that may change so many rows, and tells whether it needed more. */
    boolean cutsShort(int writes, Runnable work) {
        Backend.execute(dir, url, "UPDATE allowance SET writes = " + writes);
        try {
            work.run();
            return false;
        } catch (SigningException | StoreFailure e) {
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                if (String.valueOf(cause.getMessage()).contains("no_writes_left")) {
                    return true;
                }
            }
            throw e;
        } finally {
            Backend.execute(dir, url, "UPDATE allowance SET writes = NULL");
        }
    }

    /** Deletes every row, and leaves the tables. */
    void emptyTables() {
        Backend.execute(
                dir, url, TABLES.stream().map(table -> "DELETE FROM " + table).toArray(String[]::new));
    }
}
