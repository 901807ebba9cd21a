package dev.halfkey.server.internal.store;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.server.internal.database.AuditTail;
import dev.halfkey.server.internal.database.Sql;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The audit log. Rows are added at its end, each with its proof, and pruned from its start. */
public final class AuditTable {
    /** A signature was released. */
    public static final String SIGNED = "signed";

    /** Any other action took effect. */
    public static final String DONE = "done";

    /** The server said no. */
    public static final String REFUSED = "refused";

    /** A message failed a check that reveals nothing, or a decryption has no known outcome. */
    public static final String ABORTED = "aborted";

    /** The key was locked. */
    public static final String LOCKED = "locked";

    /** A condition on rows. */
    public enum Filter {
        /** The client's name. */
        CLIENT("client = ?"),
        /** The key's name. */
        KEY("key_name = ?"),
        /** The key's owner at present, or its creator's own rows. */
        OWNER("(client = ? AND creator = '' OR EXISTS (SELECT 1 FROM keys k WHERE k.owner = ? AND k.id = audit.key_id"
                + " AND k.creator = COALESCE(NULLIF(audit.creator, ''), audit.client)))"),
        /** The action. */
        ACTION("action = ?"),
        /** The outcome. */
        OUTCOME("outcome = ?"),
        /** A digest with the same signed value. {@link AuditSearch} completes the condition. */
        DIGEST("SUBSTR(digest, 1, " + SignedValues.PREFIX_BYTES + ") IN"),
        /** The earliest time. */
        SINCE("at >= ?"),
        /** The time just past the latest. */
        UNTIL("at < ?"),
        /** The id just before the first. */
        AFTER("id > ?"),
        /** The last id. */
        THROUGH("id <= ?");

        final String condition;

        Filter(String condition) {
            this.condition = condition;
        }
    }

    static final String COLUMNS =
            "id, at, client, key_name, key_id, action, outcome, digest, key_path, detail, ordinal, creator, source,"
                    + " operator_name, origin";

    private static final String INSERT =
            "INSERT INTO audit (" + LinkedRow.COLUMNS + ") $givenId VALUES (?" + ", ?".repeat(19) + ")";
    private static final String SIGNATURE = "SELECT " + LinkedRow.COLUMNS
            + " FROM audit WHERE client = ? AND key_id = ? AND ordinal = ? AND creator = '' UNION ALL SELECT "
            + LinkedRow.COLUMNS + " FROM audit WHERE creator = ? AND key_id = ? AND ordinal = ? AND creator <> ''";

    private AuditTable() {}

    /** Starts a row about the client of a sharing, and its key. */
    public static AuditRow.Builder about(String action, SharingRow sharing) {
        return setKey(AuditRow.newBuilder().setAction(action).setClient(sharing.getClient()), sharing);
    }

    /** Names a sharing's key in a row, in the same way for all its users. The hourly limit depends on that. */
    public static AuditRow.Builder setKey(AuditRow.Builder row, SharingRow sharing) {
        SharingRow key = KeyTable.withDefaults(sharing);
        return row.setKey(key.getKeyName()).setKeyId(key.getKeyId()).setCreator(key.getCreator());
    }

    /** Names the system user of this process in a row, for what an operator does. */
    public static AuditRow.Builder byOperator(AuditRow.Builder row) {
        return row.setOperator(
                plain(ProcessHandle.current().info().user().orElseGet(() -> System.getProperty("user.name", ""))));
    }

    /** Adds a row, at the present time unless it has one. A restored row keeps its id if that is above all others. */
    public static void add(Sql sql, AuditRow.Builder entry, String outcome, String detail) {
        AuditTail.Place place = sql.auditTail().next(entry.getId());
        AuditRow row = entry.clone()
                .setId(place.id())
                .setMillis(entry.getMillis() == 0 ? place.millis() : entry.getMillis())
                .setOutcome(outcome)
                .setDetail(plain(detail))
                .setCreator(entry.getCreator().equals(entry.getClient()) ? "" : entry.getCreator())
                .build();
        LinkedRow linked = LinkedRow.of(sql, row, place.link());
        sql.update(INSERT, linked.values());
        sql.auditTail().added(row.getId(), linked.tag());
    }

    /** Returns when a key made its signature of this number, for whichever user. It fails if the row was changed. */
    public static Optional<Long> timeOf(Sql sql, KeyId key, long ordinal) {
        List<LinkedRow> rows = sql.list(
                SIGNATURE, LinkedRow::read, key.creator(), key.id(), ordinal, key.creator(), key.id(), ordinal);
        for (LinkedRow linked : rows) {
            AuditRow row = linked.row();
            if (!linked.isAuthentic(sql)
                    || row.getOrdinal() != ordinal
                    || !KeyId.of(row).equals(key)) {
                throw new SigningException(
                        ErrorCode.DAMAGED_STORE,
                        RowTag.describeChange("entry " + row.getId() + " of the audit log") + " " + RowTag.WAY_OUT);
            }
        }
        return rows.stream().map(linked -> linked.row().getMillis()).max(Long::compare);
    }

    /** Tells whether any row is about a key that its client did not create. */
    public static boolean hasOtherUsers(Sql sql) {
        return sql.one("SELECT 1 FROM audit WHERE creator <> '' LIMIT 1", Sql.Columns::count)
                .isPresent();
    }

    /** Returns the id of the last row, or 0. */
    public static long lastId(Sql sql) {
        return sql.one("SELECT MAX(id) FROM audit", Sql.Columns::number).orElseThrow();
    }

    /** Tells whether the log, up to an id, has a row that differs from this one in its id at most. */
    public static boolean contains(Sql sql, AuditRow row, long lastId) {
        return sql.one(
                        "SELECT 1 FROM audit WHERE client = ? AND key_id = ? AND ordinal = ? AND at = ? AND action = ?"
                                + " AND outcome = ? AND digest = ? AND detail = ? AND id <= ? LIMIT 1",
                        Sql.Columns::count,
                        row.getClient(),
                        row.getKeyId(),
                        row.getOrdinal(),
                        row.getMillis(),
                        row.getAction(),
                        row.getOutcome(),
                        row.getDigest(),
                        row.getDetail(),
                        lastId)
                .isPresent();
    }

    /** Lists the first or the last rows that meet every condition, oldest first. */
    public static List<AuditRow> list(Sql sql, Map<Filter, Object> filters, int count, boolean last) {
        return new AuditSearch(sql, filters, last).rows(count);
    }

    /** Makes text that may quote a client one line, which cannot forge another or drive a terminal. */
    public static String plain(String text) {
        if (text.isEmpty()) {
            return text;
        }
        return text.replaceAll("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}]", "?");
    }

    static AuditRow read(Sql.Columns row) throws SQLException {
        return AuditRow.newBuilder()
                .setId(row.number())
                .setMillis(row.number())
                .setClient(row.text())
                .setKey(row.text())
                .setKeyId(row.bytes())
                .setAction(row.text())
                .setOutcome(row.text())
                .setDigest(row.bytes())
                .setPath(row.text())
                .setDetail(row.text())
                .setOrdinal(row.number())
                .setCreator(row.text())
                .setSource(row.text())
                .setOperator(row.text())
                .setOriginValue(row.count())
                .build();
    }
}
