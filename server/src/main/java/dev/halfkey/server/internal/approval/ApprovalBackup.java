package dev.halfkey.server.internal.approval;

import dev.halfkey.proto.server.ApprovalState;
import dev.halfkey.proto.server.BackupApproval;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.store.ApprovalTable;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.List;
import java.util.function.Consumer;

/**
 * Requests in backups. A backup holds the unused requests and their denials, but no approval: nothing in it could tell
 * whether that was used after it was taken.
 */
public final class ApprovalBackup {
    private static final int PAGE_ROWS = 32;

    private ApprovalBackup() {}

    /** Passes on what a backup is to hold, a page at a time. */
    public static void read(Sql sql, Consumer<List<BackupApproval>> pages) {
        List<ByteString> ids = ApprovalTable.allIds(sql, ByteString.EMPTY, PAGE_ROWS);
        while (!ids.isEmpty()) {
            pages.accept(ids.stream()
                    .flatMap(id -> ApprovalTable.find(sql, id).stream())
                    .filter(state -> state.getUses() == 0)
                    .flatMap(state -> ApprovalTable.subject(sql, state.getId()).stream()
                            .map(subject -> BackupApproval.newBuilder()
                                    .setState(state.toBuilder().clearApprovals())
                                    .setSubject(subject)
                                    .build()))
                    .toList());
            ids = ApprovalTable.allIds(sql, ids.get(ids.size() - 1), PAGE_ROWS);
        }
    }

    /** Adds a request that has not expired. If the store has it, it takes only the denials. */
    public static void merge(Sql sql, BackupApproval saved) {
        ApprovalState state = saved.getState();
        if (state.getExpiresMillis() <= sql.now()) {
            return;
        }
        ApprovalState live = ApprovalTable.find(sql, state.getId()).orElse(null);
        if (live == null) {
            ApprovalTable.remove(sql, state.getId());
            ApprovalTable.insert(sql, state, saved.getSubject());
            return;
        }
        ApprovalState.Builder merged = live.toBuilder();
        state.getDenialsList().stream()
                .filter(denial -> !live.getDenialsList().contains(denial))
                .forEach(merged::addDenials);
        ApprovalTable.update(sql, merged.build());
    }
}
