package dev.halfkey.server.internal.store;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.server.internal.database.AuditHead;
import dev.halfkey.server.internal.database.AuditTail;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.database.TableSums;
import dev.halfkey.server.internal.store.TaggedTable.Sum;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks the tags and the sums of the {@link TaggedTables}. The caller of each method sees one instant. */
public final class TableCheck {
    private static final int MOST_CHANGED_ROWS = 5;
    private static final Set<Sum> ALL_BUT_SHARES = EnumSet.complementOf(EnumSet.of(Sum.SHARES));
    private static final String NO_SUMS = "The record of the tables' sums was changed or removed.";

    private final Sql sql;
    private final Set<Sum> checked;
    private final List<String> changedRows = new ArrayList<>();
    private final Set<Sum> withChangedRows = EnumSet.noneOf(Sum.class);
    private final Set<Sum> withUnreadRows = EnumSet.noneOf(Sum.class);
    private TableSums sums = TableSums.ZERO;

    /** A changed request for approval reads as absent, which hides any denial in it as a deletion would. */
    private Optional<String> changedRequest = Optional.empty();

    private TableCheck(Sql sql, Set<Sum> checked) {
        this.sql = sql;
        this.checked = checked;
        checked.forEach(sum -> tablesOf(sum).forEach(this::scan));
    }

    /** Returns a sentence for each of the first few things that are wrong, given that the log's heads are not. */
    public static List<String> problems(Sql sql) {
        return new TableCheck(sql, EnumSet.allOf(Sum.class)).problems();
    }

    /** Does the same, but leaves out changed rows of generations, which is how some damage to a share shows. */
    public static List<String> problemsBesideDamagedShares(Sql sql) {
        List<String> problems = new ArrayList<>(new TableCheck(sql, ALL_BUT_SHARES).problems());
        new TableCheck(sql, EnumSet.of(Sum.SHARES))
                .wrongSums()
                .ifPresent(wrong -> wrong.forEach(sum -> problems.add(describe(sum))));
        return problems;
    }

    /**
     * Says so if a row that can allow something was deleted, or an earlier one put back. Unlike a changed row, that
     * cannot be noticed when the row is used.
     */
    public static Optional<String> rollback(Sql sql) {
        TableCheck check = new TableCheck(sql, ALL_BUT_SHARES);
        return check.wrongSums()
                .map(wrong ->
                        wrong.stream().findFirst().map(TableCheck::describe).or(() -> check.changedRequest))
                .orElse(Optional.of(NO_SUMS));
    }

    /** A merge asks the tables what was revoked, ended or used since the backup, so it needs them to be right. */
    static void requireFitForRestore(Sql sql) {
        TableCheck check = new TableCheck(sql, ALL_BUT_SHARES);
        List<String> problems = check.wrongSums().isPresent() ? check.problems() : List.of(NO_SUMS);
        if (!problems.isEmpty()) {
            throw new SigningException(
                    ErrorCode.DAMAGED_STORE,
                    "Nothing was restored, because a merge into this database could bring back what was taken away. "
                            + String.join(" ", problems) + " Restore into a new folder and an empty database, or first"
                            + " run 'halfkey-server audit --accept-changes'.");
        }
    }

    /** Returns the sums of the tables as they are. */
    static TableSums sums(Sql sql) {
        return new TableCheck(sql, EnumSet.allOf(Sum.class)).sums;
    }

    private List<String> problems() {
        return Stream.concat(
                        changedRows.stream(),
                        wrongSums().orElse(List.of()).stream()
                                .filter(sum -> !withChangedRows.contains(sum))
                                .map(TableCheck::describe))
                .toList();
    }

    /** It is empty if a head is missing or was changed, so that the right sums are unknown. */
    private Optional<List<Sum>> wrongSums() {
        List<AuditHead> heads = AuditHead.authentic(sql);
        if (heads.size() != AuditTail.CHAINS) {
            return Optional.empty();
        }
        TableSums kept = heads.stream().map(AuditHead::sums).reduce(TableSums.ZERO, TableSums::plus);
        return Optional.of(checked.stream()
                .filter(sum -> kept.get(sum.index) != sums.get(sum.index) || withUnreadRows.contains(sum))
                .toList());
    }

    private <T> void scan(TaggedTable<T> table) {
        boolean readAll = table.forEach(sql, stored -> {
            sums = sums.plus(table.sum().index, table.term(sql, stored.row(), stored.tag()));
            if (!stored.authentic()) {
                withChangedRows.add(table.sum());
                if (table.equals(ApprovalTable.APPROVALS)) {
                    changedRequest = Optional.of(table.describeChange(stored.row()));
                }
                if (changedRows.size() < MOST_CHANGED_ROWS) {
                    changedRows.add(table.describeChange(stored.row()));
                }
            }
        });
        if (!readAll) {
            withUnreadRows.add(table.sum());
        }
    }

    private static Stream<TaggedTable<?>> tablesOf(Sum sum) {
        return TaggedTables.ALL.stream()
                .<TaggedTable<?>>map(TaggedTables.Entry::table)
                .filter(table -> table.sum() == sum);
    }

    private static String describe(Sum sum) {
        return "A row of the table " + tablesOf(sum).map(TaggedTable::name).collect(Collectors.joining(" or "))
                + " was deleted, or an earlier one was put back.";
    }
}
