package dev.halfkey.server.internal.store;

import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.database.Scope;
import java.nio.file.Path;

/** Edits rows and gives them valid tags, as if the server had written them so. */
public final class AsTheServer {
    private AsTheServer() {}

    public static void execute(Path dir, String url, String statement) {
        try (Store store = Store.open(dir, url)) {
            store.database().change(Scope.ALL, sql -> {
                sql.update(statement);
                Sealing.sealAsFound(sql);
            });
        }
    }

    public static void tagAllRows(Database database) {
        database.change(Scope.ALL, Sealing::sealAsFound);
    }
}
