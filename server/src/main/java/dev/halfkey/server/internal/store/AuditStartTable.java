package dev.halfkey.server.internal.store;

import dev.halfkey.proto.server.AuditStart;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.InvalidProtocolBufferException;
import java.util.List;
import java.util.Optional;

/** What stands in for the pruned rows of the audit log. */
public final class AuditStartTable {
    private static final AuditStart NOTHING_PRUNED =
            AuditStart.newBuilder().setHash(AuditHash.EMPTY).build();

    private AuditStartTable() {}

    /** Returns the start of the log. One that the server did not write counts as none, so its rows are missed. */
    public static AuditStart get(Sql sql) {
        List<Optional<ByteString>> rows = sql.list("SELECT state, tag FROM audit_start LIMIT 1", row -> {
            ByteString state = row.bytes();
            return tag(state).matches(sql, row.bytes()) ? Optional.of(state) : Optional.empty();
        });
        Optional<ByteString> state = rows.stream().flatMap(Optional::stream).findAny();
        try {
            return state.isEmpty() ? NOTHING_PRUNED : AuditStart.parseFrom(state.get());
        } catch (InvalidProtocolBufferException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Replaces it with one that stands for the same rows, and from which no chain goes on. */
    public static void putUnlinked(Sql sql, AuditStart start) {
        put(sql, start.toBuilder().clearTotal().clearEnds().build());
    }

    static void put(Sql sql, AuditStart start) {
        sql.update("DELETE FROM audit_start");
        if (start.getLastId() > 0) {
            ByteString state = start.toByteString();
            sql.update(
                    "INSERT INTO audit_start VALUES (?, ?)", state, tag(state).compute(sql));
        }
    }

    private static RowTag tag(ByteString state) {
        return RowTag.of("audit_start", state);
    }
}
