package dev.halfkey.server.internal.store;

import dev.halfkey.server.internal.database.AuditHead;
import dev.halfkey.server.internal.database.AuditTail;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.database.TableSums;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Checks the tags and the sums of the clients, invitations, peers, keys and sharings, and the policy's sum. */
public final class TableCheck {
    private static final int MOST_PROBLEMS = 5;

    private final List<String> problems = new ArrayList<>();
    private final Set<TaggedTable.Sum> withChangedRows = EnumSet.noneOf(TaggedTable.Sum.class);
    private TableSums sums = TableSums.ZERO;

    private TableCheck(Sql sql) {
        scan(sql, ClientTable.CLIENTS);
        scan(sql, ClientTable.INVITATIONS);
        scan(sql, ClientTable.PEERS);
        scan(sql, KeyTable.KEYS);
        scan(sql, SharingTable.SHARINGS);
        sums = sums.plus(PolicyTable.SUM.index, PolicyTable.term(sql));
    }

    /** Returns a sentence for each of the first few things that are wrong. The caller sees one instant. */
    public static List<String> problems(Sql sql) {
        TableCheck check = new TableCheck(sql);
        List<AuditHead> heads = AuditHead.authentic(sql);
        TableSums kept = heads.stream().map(AuditHead::sums).reduce(TableSums.ZERO, TableSums::plus);
        for (TaggedTable.Sum sum : TaggedTable.Sum.values()) {
            if (heads.size() == AuditTail.CHAINS
                    && !check.withChangedRows.contains(sum)
                    && kept.get(sum.index) != check.sums.get(sum.index)) {
                check.problems.add("A row of the " + sum.name().toLowerCase(Locale.ROOT)
                        + (sum == PolicyTable.SUM ? " or the policy" : "")
                        + " was deleted, or an earlier one was put back.");
            }
        }
        return check.problems;
    }

    /** Returns the sums of the tables as they are. */
    static TableSums sums(Sql sql) {
        return new TableCheck(sql).sums;
    }

    private <T> void scan(Sql sql, TaggedTable<T> table) {
        table.forEach(sql, stored -> {
            sums = sums.plus(table.sum().index, TableSums.term(sql, stored.tag()));
            if (!stored.authentic()) {
                withChangedRows.add(table.sum());
                if (problems.size() < MOST_PROBLEMS) {
                    problems.add(table.describeChange(stored.row()));
                }
            }
        });
    }
}
