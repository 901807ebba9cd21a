package dev.halfkey.server.internal.store;

import dev.halfkey.internal.codec.ApprovalHashes;
import dev.halfkey.proto.server.ApprovalState;
import dev.halfkey.proto.wire.ApprovalSubject;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.store.TaggedTable.Stored;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.InvalidProtocolBufferException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The stored requests. A tag vouches for the state and the columns that find a denial, and the id for the subject.
 * A row that has expired, or was changed without the master key, reads as absent and so approves nothing.
 */
public final class ApprovalTable {
    /** How many requests a client has, and the bytes of their subjects. */
    public record Usage(long requests, long bytes) {}

    record Row(ByteString id, String client, long expiresMillis, ByteString denies, ByteString state) {
        private static Row of(ApprovalState state) {
            return new Row(
                    state.getId(),
                    state.getClient(),
                    state.getExpiresMillis(),
                    state.getDenialsCount() == 0 ? ByteString.EMPTY : state.getSignatureId(),
                    state.toByteString());
        }
    }

    static final TaggedTable<Row> APPROVALS = new TaggedTable<>(
            TaggedTable.Sum.PERMISSIONS,
            "approvals",
            List.of("id"),
            "id, client, expires_at, denies, state",
            row -> new Row(row.bytes(), row.text(), row.number(), row.bytes(), row.bytes()),
            row -> List.of(row.id()),
            row -> RowTag.of("approvals", row.id(), row.client(), row.expiresMillis(), row.denies(), row.state()),
            row -> "request " + ApprovalHashes.text(row.id()));

    private static final Logger LOG = LoggerFactory.getLogger(ApprovalTable.class);

    private ApprovalTable() {}

    /** Finds a request. */
    public static Optional<ApprovalState> find(Sql sql, ByteString id) {
        return states(sql, "id", id).filter(state -> state.getId().equals(id)).findAny();
    }

    /** Lists the requests for a signature that have a denial. */
    public static List<ApprovalState> denied(Sql sql, ByteString signatureId) {
        return states(sql, "denies", signatureId).toList();
    }

    /** Finds what a request would sign. */
    public static Optional<ApprovalSubject> subject(Sql sql, ByteString id) {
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
    public static List<ByteString> idsFor(Sql sql, String approver, ByteString after, int count) {
        return ids(sql, "% " + approver + " %", after, count);
    }

    /** Lists, in order, the ids of all requests. */
    public static List<ByteString> allIds(Sql sql, ByteString after, int count) {
        return ids(sql, "%", after, count);
    }

    /** Counts what a client has stored. */
    public static Usage usage(Sql sql, String client) {
        return sql.one(
                        "SELECT COUNT(*), SUM(subject_bytes) FROM approvals WHERE client = ?",
                        row -> new Usage(row.number(), row.number()),
                        client)
                .orElseThrow();
    }

    /** Adds a request. */
    public static void insert(Sql sql, ApprovalState state, ApprovalSubject subject) {
        Row row = Row.of(state);
        APPROVALS.put(
                sql,
                row,
                tag -> sql.update(
                        "INSERT INTO approvals (" + APPROVALS.columns() + ", tag, approvers, subject_bytes, subject)"
                                + " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                        row.id(),
                        row.client(),
                        row.expiresMillis(),
                        row.denies(),
                        row.state(),
                        tag,
                        searchable(state),
                        subject.getSerializedSize(),
                        subject.toByteString()));
    }

    /** Replaces the state of a request that was found in this transaction. */
    public static void update(Sql sql, ApprovalState state) {
        Row row = Row.of(state);
        APPROVALS.put(
                sql,
                row,
                tag -> sql.update(
                        "UPDATE approvals SET approvers = ?, denies = ?, state = ?, tag = ? WHERE id = ?",
                        searchable(state),
                        row.denies(),
                        row.state(),
                        tag,
                        row.id()));
    }

    /** Says so if a request's row was changed. That may have hidden a denial, so the row must not be replaced. */
    public static Optional<String> change(Sql sql, ByteString id) {
        return APPROVALS.find(sql, id).stream()
                .filter(stored -> !stored.authentic())
                .map(stored -> APPROVALS.describeChange(stored.row()))
                .findAny();
    }

    /** Deletes a request, if it is there. */
    public static void remove(Sql sql, ByteString id) {
        APPROVALS.delete(sql, "WHERE id = ?", id);
    }

    /** Lists the clients that have an expired request. */
    public static List<String> clientsWithExpired(Sql sql) {
        return sql.list("SELECT DISTINCT client FROM approvals WHERE expires_at <= $now", Sql.Columns::text);
    }

    /** Deletes a client's expired requests. A changed row stays, or an early date would erase a denial unnoticed. */
    public static void removeExpired(Sql sql, String client) {
        APPROVALS.list(sql, "WHERE client = ? AND expires_at <= $now", client).stream()
                .filter(Stored::authentic)
                .forEach(stored -> APPROVALS.deleteRow(sql, stored.row()));
    }

    private static Stream<ApprovalState> states(Sql sql, String column, ByteString value) {
        return APPROVALS.list(sql, "WHERE " + column + " = ? AND expires_at > $now", value).stream()
                .flatMap(stored -> state(stored).stream());
    }

    private static Optional<ApprovalState> state(Stored<Row> stored) {
        try {
            return stored.authentic()
                    ? Optional.of(ApprovalState.parseFrom(stored.row().state()))
                    : altered(stored.row().id());
        } catch (InvalidProtocolBufferException e) {
            return altered(stored.row().id());
        }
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
        return state.getRulesList().stream()
                .flatMap(rule -> rule.getApproversList().stream())
                .collect(Collectors.joining(" ", " ", " "));
    }

    private static <T> Optional<T> altered(ByteString id) {
        LOG.error(
                "The row of request {} was changed without the master key, and is ignored. Find out who can write to"
                        + " the database.",
                ApprovalHashes.text(id));
        return Optional.empty();
    }
}
