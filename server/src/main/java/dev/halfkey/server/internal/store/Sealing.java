package dev.halfkey.server.internal.store;

import dev.halfkey.proto.server.AuditOrigin;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.server.AuditStart;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.server.internal.database.AuditHead;
import dev.halfkey.server.internal.database.AuditTail.Link;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.store.TaggedTable.Stored;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Starts the proof of a store from the rows that it has. Each method needs the whole store to itself. */
public final class Sealing {
    private Sealing() {}

    /** Takes the rows of release 1.0.0 as they are found. Any row in a table that it lacked is an intruder's. */
    static void sealFirstRelease(Sql sql) {
        Stream.of(
                        ReplacedPinTable.ROWS,
                        PeerBanTable.BANS,
                        PolicyTable.POLICY,
                        GrantTable.GRANTS,
                        ApprovalTable.APPROVALS,
                        PlanApprovalTable.PLANS,
                        DeletionDelayTable.DELAYS,
                        RecoveryKeyTable.RECOVERY_KEYS)
                .forEach(table -> table.delete(sql, ""));
        sealAsFound(sql);
    }

    /** Takes every row as it is found. */
    static void sealAsFound(Sql sql) {
        TaggedTables.ALL.stream()
                .map(TaggedTables.Entry::table)
                .filter(table -> !table.equals(KeyTable.KEYS))
                .forEach(table -> sealAll(sql, table));
        PolicyTable.addIfMissing(sql);
        sealKeysAndLog(sql, key -> false);
    }

    /** Starts the proof again after rows were changed without the master key, and lets no such row allow anything. */
    public static void accept(Sql sql) {
        TaggedTables.ALL.forEach(entry -> entry.disarmChangedRows(sql));
        // A key's row may have been changed since that pass.
        sealKeysAndLog(sql, key -> !key.authentic());
    }

    private static <T> void sealAll(Sql sql, TaggedTable<T> table) {
        table.forEach(sql, stored -> table.seal(sql, stored.row()));
    }

    /** A key's row says which of its signatures the log must have, so the two start again together. */
    private static void sealKeysAndLog(Sql sql, Predicate<Stored<SharingRow>> disable) {
        KeyTable.KEYS.forEach(sql, key -> KeyTable.seal(sql, key, disable.test(key)));
        sealLog(sql);
    }

    /** Links all rows into the first chain. A row that has no valid tag is marked for good as found. */
    private static void sealLog(Sql sql) {
        AuditStart start = AuditStartTable.get(sql);
        AuditStartTable.putUnlinked(sql, start);
        // The server writes no row with such an id.
        sql.update("DELETE FROM audit WHERE id <= ?", start.getLastId());
        Link link = new Link(0, 0, 0, 0);
        for (List<LinkedRow> page = LinkedRow.pageFrom(sql, 0);
                !page.isEmpty();
                page = LinkedRow.pageAfter(sql, page)) {
            List<Object> values = new ArrayList<>();
            for (LinkedRow old : page) {
                boolean written = old.row().getOrigin() == AuditOrigin.WRITTEN && old.isAuthentic(sql);
                AuditRow row = old.row().toBuilder()
                        .setOrigin(written ? AuditOrigin.WRITTEN : AuditOrigin.FOUND)
                        .build();
                LinkedRow sealed = LinkedRow.of(sql, row, link);
                Collections.addAll(
                        values,
                        row.getId(),
                        row.getOriginValue(),
                        link.previousId(),
                        link.previousTag(),
                        link.earlier(),
                        sealed.tag());
                link = new Link(0, row.getId(), AuditHead.shorten(sealed.tag()), link.earlier() + 1);
            }
            sql.update(
                    "UPDATE audit SET chain = 0, origin = v.column2, previous_id = v.column3, previous_tag = v.column4,"
                            + " earlier = v.column5, tag = v.column6 FROM (VALUES "
                            + String.join(", ", Collections.nCopies(page.size(), "(?, ?, ?, ?, ?, ?)"))
                            + ") AS v WHERE audit.id = v.column1",
                    values.toArray());
        }
        sql.auditTail().restart(link.previousId(), link.previousTag(), link.earlier(), TableCheck.sums(sql));
    }
}
