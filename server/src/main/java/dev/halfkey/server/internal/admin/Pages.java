package dev.halfkey.server.internal.admin;

import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.server.FenceRow;
import dev.halfkey.proto.server.GrantRow;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.GrantTable;
import dev.halfkey.server.internal.store.SharingTable;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** Walks whole tables a page at a time, so that their size does not matter. */
public final class Pages {
    private static final int SHARINGS = 100;
    private static final int ROWS = 1000;

    private Pages() {}

    /** Passes every sharing, a page at a time. */
    public static void sharings(Sql sql, Consumer<List<SharingRow>> each) {
        sharings(last -> SharingTable.after(sql, last, SHARINGS), each);
    }

    static void sharings(Database database, Consumer<List<SharingRow>> each) {
        sharings(last -> database.read(sql -> SharingTable.after(sql, last, SHARINGS)), each);
    }

    static void fences(Sql sql, Consumer<List<FenceRow>> each) {
        walk(FenceRow.getDefaultInstance(), last -> GenerationTable.fencesAfter(sql, last, ROWS), each);
    }

    static void endedGrants(Sql sql, Consumer<List<GrantRow>> each) {
        walk(GrantRow.getDefaultInstance(), last -> GrantTable.endedAfter(sql, last, ROWS), each);
    }

    static void audit(Sql sql, Consumer<List<AuditRow>> each) {
        walk(
                AuditRow.getDefaultInstance(),
                last -> AuditTable.list(sql, Map.of(AuditTable.Filter.AFTER, last.getId()), ROWS, false),
                each);
    }

    private static void sharings(Function<SharingRow, List<SharingRow>> after, Consumer<List<SharingRow>> each) {
        walk(SharingRow.getDefaultInstance(), after, each);
    }

    private static <T> void walk(T start, Function<T, List<T>> after, Consumer<List<T>> each) {
        for (List<T> page = after.apply(start); !page.isEmpty(); page = after.apply(page.get(page.size() - 1))) {
            each.accept(page);
        }
    }
}
