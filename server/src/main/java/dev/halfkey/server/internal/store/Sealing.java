package dev.halfkey.server.internal.store;

import dev.halfkey.proto.server.AuditOrigin;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.server.AuditStart;
import dev.halfkey.server.internal.database.AuditHead;
import dev.halfkey.server.internal.database.AuditTail.Link;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.store.TaggedTable.Stored;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Starts the proof of a store from the rows that it has. Each method needs the whole store to itself. */
public final class Sealing {
    private Sealing() {}

    /** Takes every row as it is found. This runs once, for a new store or one of release 1.0.0. */
    static void sealAsFound(Sql sql) {
        sealAll(sql, ClientTable.CLIENTS);
        sealAll(sql, ClientTable.INVITATIONS);
        sealAll(sql, ClientTable.PEERS);
        sealAll(sql, SharingTable.SHARINGS);
        KeyTable.KEYS.forEach(sql, key -> KeyTable.seal(sql, key, false));
        PolicyTable.sealAsFound(sql);
        sealLog(sql);
    }

    /**
     * Starts the proof again after rows were changed without the master key, and lets no such row allow anything. Its
     * client is revoked, its invitation or peer deleted, its sharing locked, or its key disabled.
     */
    public static void accept(Sql sql) {
        changed(sql, ClientTable.CLIENTS)
                .forEach(client -> ClientTable.put(
                        sql,
                        client.toBuilder().setRevoked(true).setTampered(true).build()));
        changed(sql, ClientTable.INVITATIONS)
                .forEach(invitation -> ClientTable.cancelInvitations(sql, invitation.client()));
        changed(sql, ClientTable.PEERS).forEach(peer -> ClientTable.removePeer(sql, peer.getName()));
        changed(sql, SharingTable.SHARINGS)
                .forEach(sharing -> SharingTable.setLock(
                        sql, SharingId.of(sharing), SharingTable.TAMPERED, sharing.getLockEpoch()));
        KeyTable.KEYS.forEach(sql, key -> KeyTable.seal(sql, key, !key.authentic()));
        sealLog(sql);
    }

    private static <T> void sealAll(Sql sql, TaggedTable<T> table) {
        table.forEach(sql, stored -> table.seal(sql, stored.row()));
    }

    private static <T> List<T> changed(Sql sql, TaggedTable<T> table) {
        List<Stored<T>> changed = new ArrayList<>();
        table.forEach(sql, stored -> {
            if (!stored.authentic()) {
                changed.add(stored);
            }
        });
        return changed.stream().map(Stored::row).toList();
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
