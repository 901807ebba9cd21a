package dev.halfkey.server.internal.database;

import dev.halfkey.shaded.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * Where one chain of the audit log ends. Every chain has a head from the start, so a missing one shows.
 *
 * @param version grows with each change
 * @param lastId the chain's last row, or 0
 * @param lastTag the first eight bytes of that row's tag
 * @param total how many rows the chain has had
 * @param sums what the chain's transactions added to the sums of the other tables
 */
public record AuditHead(int chain, long version, long lastId, long lastTag, long total, TableSums sums) {
    /** Stands for the last row of a chain whose head was changed without the master key. */
    public static final long UNKNOWN_ID = -1;

    static final String COLUMNS = "chain, version, last_id, last_tag, total, sums, tag";

    /** Lists the heads that the server wrote. */
    public static List<AuditHead> authentic(Sql sql) {
        return sql.list("SELECT " + COLUMNS + " FROM audit_heads", row -> read(sql, row.count(), row)).stream()
                .flatMap(Optional::stream)
                .toList();
    }

    /** Tells whether the database has any head, authentic or not. */
    public static boolean exists(Sql sql) {
        return sql.one("SELECT 1 FROM audit_heads LIMIT 1", Sql.Columns::count).isPresent();
    }

    /** Returns the part of a tag that the next row and the head repeat. */
    public static long shorten(ByteString tag) {
        return tag.asReadOnlyByteBuffer().getLong();
    }

    /** Reads the columns that follow the chain's number. It is empty if the server did not write them. */
    static Optional<AuditHead> read(Sql sql, int chain, Sql.Columns row) throws SQLException {
        AuditHead head = new AuditHead(chain, row.number(), row.number(), row.number(), row.number(), TableSums.ZERO);
        ByteString masked = row.bytes();
        if (!TagKey.areEqual(head.tag(sql, masked), row.bytes())) {
            return Optional.empty();
        }
        TableSums sums = new TableSums(head.mask(sql, masked));
        return Optional.of(new AuditHead(chain, head.version, head.lastId, head.lastTag, head.total, sums));
    }

    void write(Sql sql) {
        ByteString masked = mask(sql, sums.bytes());
        sql.update(
                "INSERT INTO audit_heads (" + COLUMNS + ") VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (chain) DO UPDATE"
                        + " SET version = excluded.version, last_id = excluded.last_id, last_tag = excluded.last_tag,"
                        + " total = excluded.total, sums = excluded.sums, tag = excluded.tag",
                chain,
                version,
                lastId,
                lastTag,
                total,
                masked,
                tag(sql, masked));
    }

    private ByteString tag(Sql sql, ByteString maskedSums) {
        return sql.tagKey().tag("audit_heads", chain, version, lastId, lastTag, total, maskedSums);
    }

    /** Whoever saw the sums change could look for several old rows whose differences cancel out. */
    private ByteString mask(Sql sql, ByteString bytes) {
        ByteString pad = sql.tagKey().tag("mask of sums", chain, version, lastId, lastTag);
        ByteBuffer masked = ByteBuffer.allocate(bytes.size());
        for (int i = 0; i < bytes.size(); i++) {
            masked.put((byte) (bytes.byteAt(i) ^ pad.byteAt(i)));
        }
        return ByteString.copyFrom(masked.array());
    }
}
