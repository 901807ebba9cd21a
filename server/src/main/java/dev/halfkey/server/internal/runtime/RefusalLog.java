package dev.halfkey.server.internal.runtime;

import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.database.StoreFailure;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.KeyId;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Audits refused and aborted requests at a bounded rate, and never rewrites a row. The first of its kind in a period is
 * written before its answer leaves. The others are counted, and further rows give the counts when the period ends.
 */
public final class RefusalLog {
    /** How often {@link #endPeriod} is to be called. */
    public static final Duration PERIOD = Duration.ofMinutes(1);

    private static final int CLIENT_QUOTA = 60;
    private static final int STRANGER_QUOTA = 5;

    /** Whoever has a client's revoked TLS key or spent token must not use up the quota of the client itself. */
    private record Source(String client, boolean enrolled) {
        int quota() {
            return enrolled ? CLIENT_QUOTA : STRANGER_QUOTA;
        }
    }

    private final Database database;
    private final Map<Source, RepeatCounter<AuditRow>> counters = new ConcurrentHashMap<>();

    /** For each source, the rows that end its period. Guarded by this. */
    private final Deque<List<AuditRow>> unwritten = new ArrayDeque<>();

    /** Starts the first period. */
    public RefusalLog(Database database) {
        this.database = database;
    }

    /** Writes or counts a row. After a {@link StoreFailure} it has been counted. */
    public void add(AuditSubject subject, String outcome, String detail, boolean enrolled) {
        AuditRow row = subject.row().setOutcome(outcome).setDetail(detail).build();
        RepeatCounter<AuditRow> counter = counters.computeIfAbsent(
                new Source(row.getClient(), enrolled), source -> new RepeatCounter<>(source.quota()));
        if (counter.isFirst(row)) {
            try {
                write(new KeyId(row.getClient(), row.getKeyId()).scope(row.getClient()), List.of(row));
            } catch (StoreFailure outage) {
                counter.missed(row);
                throw outage;
            }
        }
    }

    /** Writes the counts, and starts a new period. An outage makes the period longer, which bounds the memory. */
    public synchronized void endPeriod() {
        writeSummaries();
        counters.forEach((source, counter) -> unwritten.add(summaries(source, counter.reset())));
        unwritten.removeIf(List::isEmpty);
        writeSummaries();
    }

    private void writeSummaries() {
        while (!unwritten.isEmpty()) {
            List<AuditRow> rows = unwritten.element();
            write(Scope.of(rows.get(0).getClient()), rows);
            unwritten.remove();
        }
    }

    private void write(Scope scope, List<AuditRow> rows) {
        database.change(scope, sql -> {
            for (AuditRow row : rows) {
                AuditTable.add(sql, withKey(sql, row), row.getOutcome(), row.getDetail());
            }
        });
    }

    /** Looks up the key of the sharing that was named. A refused creation keeps the name that it asked for. */
    private static AuditRow.Builder withKey(Sql sql, AuditRow row) {
        AuditRow.Builder named = row.toBuilder();
        if (!row.getKeyId().isEmpty()) {
            SharingTable.find(sql, new SharingId(row.getClient(), row.getKeyId()))
                    .filter(sharing -> row.getKey().isEmpty() || row.getKey().equals(sharing.getName()))
                    .ifPresent(sharing -> AuditTable.setKey(named, sharing));
        }
        return named;
    }

    private static List<AuditRow> summaries(Source source, RepeatCounter.Counts<AuditRow> counts) {
        List<AuditRow> rows = new ArrayList<>();
        counts.repeats()
                .forEach((row, count) -> rows.add(row.toBuilder()
                        .setDetail("Repeats: " + count + ". " + row.getDetail())
                        .build()));
        if (counts.overQuota() > 0) {
            rows.add(AuditRow.newBuilder()
                    .setClient(source.client())
                    .setAction("protocol")
                    .setOutcome(AuditTable.REFUSED)
                    .setDetail("Refused or aborted requests beyond the quota of " + source.quota() + " a minute: "
                            + counts.overQuota() + ".")
                    .build());
        }
        return rows;
    }
}
