package dev.halfkey.server.internal.store;

import dev.halfkey.proto.server.AuditOrigin;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.server.AuditStart;
import dev.halfkey.proto.server.ChainEnd;
import dev.halfkey.server.internal.database.AuditHead;
import dev.halfkey.server.internal.database.AuditTail;
import dev.halfkey.server.internal.database.AuditTail.Link;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;

/** Checks the proof of the audit log, row by row from its start. Its memory does not grow with the log. */
public final class AuditWalk {
    private static final int MOST_PROBLEMS = 5;

    private final Sql sql;
    private final AuditStart start;
    private final AuditStart.Builder reached;
    private final List<String> problems = new ArrayList<>();

    /** The rows whose tags are wrong. What follows them in their chains is not reported as well. */
    private final Set<Long> changed = new HashSet<>();

    private long found;

    /** Stands at the start of the log. The caller sees one instant, or has the store to itself. */
    public AuditWalk(Sql sql) {
        this.sql = sql;
        this.start = AuditStartTable.get(sql);
        this.reached = start.toBuilder();
    }

    /** Checks every row and the ends of the chains. The listener is given each row and the hash up to it. */
    public void toEnd(BiConsumer<AuditRow, ByteString> listener) {
        List<LinkedRow> page = LinkedRow.pageFrom(sql, Long.MIN_VALUE);
        for (; !page.isEmpty(); page = LinkedRow.pageAfter(sql, page)) {
            for (LinkedRow row : page) {
                check(row);
                if (problems.size() >= MOST_PROBLEMS) {
                    return;
                }
                listener.accept(row.row(), reached.getHash());
            }
        }
        List<AuditHead> heads = AuditHead.authentic(sql);
        if (heads.stream().map(AuditHead::chain).distinct().count() != AuditTail.CHAINS) {
            problems.add("The record of where the log ends, after entry " + reached.getLastId()
                    + ", was changed or removed.");
        }
        heads.forEach(head -> checkLink(head.chain(), head.lastId(), head.lastTag(), "the end of the log"));
    }

    /** Checks the first rows, up to a page of them, as long as they are older than a time. Returns those rows. */
    public List<AuditRow> throughPageBefore(long millis) {
        List<LinkedRow> old = LinkedRow.pageFrom(sql, Long.MIN_VALUE).stream()
                .takeWhile(row -> row.row().getMillis() < millis)
                .toList();
        old.forEach(this::check);
        return old.stream().map(LinkedRow::row).toList();
    }

    /** Deletes the rows that have been checked, and keeps what the rest of the proof needs of them. */
    public void deleteChecked() {
        sql.update("DELETE FROM audit WHERE id <= ?", reached.getLastId());
        AuditStartTable.put(sql, reached.build());
    }

    /** Returns what stands in for the pruned rows. */
    public AuditStart start() {
        return start;
    }

    /** Counts the rows so far that were tagged as they were found, and not when they were written. */
    public long found() {
        return found;
    }

    /** Returns a sentence for each of the first few things that are wrong. */
    public List<String> problems() {
        return problems.stream().limit(MOST_PROBLEMS).toList();
    }

    private void check(LinkedRow linked) {
        AuditRow row = linked.row();
        Link link = linked.link();
        if (!linked.isAuthentic(sql)) {
            changed.add(row.getId());
            problems.add("Entry " + row.getId() + " was changed, moved or added.");
            return;
        }
        if (row.getId() <= start.getLastId()) {
            problems.add("Entry " + row.getId() + " was pruned, and has been put back.");
            return;
        }
        checkLink(link.chain(), link.previousId(), link.previousTag(), "entry " + row.getId());
        if (problems.isEmpty() && reached.getTotal() < link.earlier()) {
            problems.add("An entry before entry " + row.getId() + " is missing.");
        }
        if (row.getOrigin() == AuditOrigin.DAMAGE_NOTE) {
            problems.add("Entry " + row.getId() + " says: " + row.getDetail());
        }
        found += row.getOrigin() == AuditOrigin.FOUND ? 1 : 0;
        ChainEnd end = ChainEnd.newBuilder()
                .setId(row.getId())
                .setTag(AuditHead.shorten(linked.tag()))
                .build();
        reached.putEnds(link.chain(), end)
                .setLastId(row.getId())
                .setLatestMillis(Math.max(reached.getLatestMillis(), row.getMillis()))
                .setTotal(reached.getTotal() + 1)
                .setHash(AuditHash.next(reached.getHash(), AuditHash.members(row)));
    }

    /** Checks that a chain has so far ended with the row that the next row, or its head, names. */
    private void checkLink(int chain, long id, long tag, String next) {
        ChainEnd end = reached.getEndsOrDefault(chain, ChainEnd.getDefaultInstance());
        if ((end.getId() == id && end.getTag() == tag) || changed.contains(id)) {
            return;
        }
        if (id == AuditHead.UNKNOWN_ID) {
            problems.add("The record of where the log ends was changed before " + next + ".");
        } else if (id > end.getId()) {
            problems.add("Entry " + id + " is missing, and perhaps others "
                    + (end.getId() == 0 ? "before it." : "after entry " + end.getId() + "."));
        } else {
            problems.add("Entry " + end.getId() + " does not belong before " + next + ".");
        }
    }
}
