package dev.halfkey.server.internal.approval;

import dev.halfkey.internal.codec.ApprovalHashes;
import dev.halfkey.proto.server.ApprovalState;
import dev.halfkey.proto.wire.ApprovalSubject;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.store.RowTag;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.InvalidProtocolBufferException;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The stored requests. A tag vouches for the state, and the id for the subject; the other columns only serve searches.
 * A row that has expired, or was changed without the master key, reads as absent and so approves nothing.
 */
final class ApprovalTable {
    /** How many requests a client has, and the bytes of their subjects. */
    record Usage(long requests, long bytes) {}

    private record Tagged(ByteString state, ByteString tag, long now) {}

    private static final Logger LOG = LoggerFactory.getLogger(ApprovalTable.class);

    private ApprovalTable() {}

    static Optional<ApprovalState> find(Sql sql, ByteString id) {
        Tagged row = sql.one(
                        "SELECT state, tag, $now FROM approvals WHERE id = ?",
                        columns -> new Tagged(columns.bytes(), columns.bytes(), columns.number()),
                        id)
                .orElse(null);
        if (row == null) {
            return Optional.empty();
        }
        if (!tag(id, row.state()).matches(sql, row.tag())) {
            return altered(id);
        }
        try {
            return Optional.of(ApprovalState.parseFrom(row.state()))
                    .filter(state -> state.getExpiresMillis() > row.now());
        } catch (InvalidProtocolBufferException e) {
            return altered(id);
        }
    }

    static Optional<ApprovalSubject> subject(Sql sql, ByteString id) {
        Optional<ByteString> stored = sql.one("SELECT subject FROM approvals WHERE id = ?", Sql.Columns::bytes, id);
        if (stored.isEmpty()) {
            return Optional.empty();
        }
        try {
            ApprovalSubject subject = ApprovalSubject.parseFrom(stored.get());
            return ApprovalHashes.id(subject).equals(id) ? Optional.of(subject) : altered(id);
        } catch (InvalidProtocolBufferException e) {
            return altered(id);
        }
    }

    /** Lists, in order, the ids of all requests that name an approver. It may list others too. */
    static List<ByteString> idsFor(Sql sql, String approver, ByteString after, int count) {
        return ids(sql, "% " + approver + " %", after, count);
    }

    static List<ByteString> allIds(Sql sql, ByteString after, int count) {
        return ids(sql, "%", after, count);
    }

    static Usage usage(Sql sql, String client) {
        return sql.one(
                        "SELECT COUNT(*), SUM(subject_bytes) FROM approvals WHERE client = ?",
                        row -> new Usage(row.number(), row.number()),
                        client)
                .orElseThrow();
    }

    static void insert(Sql sql, ApprovalState state, ApprovalSubject subject) {
        ByteString bytes = state.toByteString();
        sql.update(
                "INSERT INTO approvals (id, client, approvers, expires_at, subject_bytes, state, tag, subject)"
                        + " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                state.getId(),
                state.getClient(),
                searchable(state),
                state.getExpiresMillis(),
                subject.getSerializedSize(),
                bytes,
                tag(state.getId(), bytes).compute(sql),
                subject.toByteString());
    }

    static void update(Sql sql, ApprovalState state) {
        ByteString bytes = state.toByteString();
        sql.update(
                "UPDATE approvals SET approvers = ?, state = ?, tag = ? WHERE id = ?",
                searchable(state),
                bytes,
                tag(state.getId(), bytes).compute(sql),
                state.getId());
    }

    static void remove(Sql sql, ByteString id) {
        sql.update("DELETE FROM approvals WHERE id = ?", id);
    }

    static List<String> clientsWithExpired(Sql sql) {
        return sql.list("SELECT DISTINCT client FROM approvals WHERE expires_at <= $now", Sql.Columns::text);
    }

    static void removeExpired(Sql sql, String client) {
        sql.update("DELETE FROM approvals WHERE client = ? AND expires_at <= $now", client);
    }

    private static List<ByteString> ids(Sql sql, String approvers, ByteString after, int count) {
        return sql.list(
                "SELECT id FROM approvals WHERE id > ? AND approvers LIKE ? ORDER BY id LIMIT ?",
                Sql.Columns::bytes,
                after,
                approvers,
                count);
    }

    private static String searchable(ApprovalState state) {
        return " " + String.join(" ", Tally.approvers(state)) + " ";
    }

    private static RowTag tag(ByteString id, ByteString state) {
        return RowTag.of("approvals", id, state);
    }

    private static <T> Optional<T> altered(ByteString id) {
        LOG.error(
                "The row of request {} was changed without the master key, and is ignored. Find out who can write to"
                        + " the database.",
                ApprovalHashes.text(id));
        return Optional.empty();
    }
}
