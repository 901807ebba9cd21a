package dev.halfkey.server.internal.database;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.shaded.protobuf.ByteString;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one transaction adds to the proof of the audit log.
 *
 * <p>Each row's tag covers its id and the row before it in its chain. With a single chain, the nodes would have to take
 * turns to commit, so a transaction takes the first chain that no other has. Each row also counts the rows of all
 * chains that came before it, so a chain that is rarely used cannot be cut short in the middle of the log.
 *
 * <p>However many writes share the transaction, this costs one query and one update of a head. All its state goes
 * with the transaction, so one that is rolled back and run again leaves no trace.
 */
public final class AuditTail {
    /** How many transactions can write at once. */
    public static final int CHAINS = 64;

    /** A new proof starts its versions at the time shifted by this, which is above those of any earlier proof. */
    private static final int VERSION_SHIFT = 20;

    /**
     * A row's place in the proof.
     *
     * @param previousTag the first eight bytes of the tag of the row before it in its chain
     * @param earlier at least so many rows have lower ids, pruned ones included
     */
    public record Link(int chain, long previousId, long previousTag, long earlier) {}

    /** The id, time and link of a row that is about to be added. */
    public record Place(long id, long millis, Link link) {}

    private record Opened(int chain, Optional<AuditHead> head, long total, long lastId, long now, long newId) {}

    private final Sql sql;
    private final Dialect dialect;
    private final Map<Integer, AuditHead> committed;
    private final int writes;
    private final Deque<Long> ids = new ArrayDeque<>();

    private @Nullable AuditHead head;
    private TableSums change = TableSums.ZERO;
    private boolean dirty;
    private long earlier;
    private long lastId;
    private long now;

    /**
     * Starts a transaction's part.
     *
     * @param committed the heads that this node last committed
     * @param writes how many writes share the transaction, which is how many ids are drawn at a time
     */
    AuditTail(Sql sql, Dialect dialect, Map<Integer, AuditHead> committed, int writes) {
        this.sql = sql;
        this.dialect = dialect;
        this.committed = committed;
        this.writes = writes;
    }

    /**
     * Returns the place of the next row.
     *
     * @param wantedId an id to keep if it is above all others, or 0. Only a write of the whole store may want one.
     */
    public Place next(long wantedId) {
        AuditHead end = head == null ? open(wantedId == 0) : head;
        long id = wantedId;
        if (wantedId > lastId) {
            ids.clear();
            dialect.skipAuditIds(sql, wantedId);
        } else if (dialect.isShared()) {
            if (ids.isEmpty()) {
                open(true);
            }
            id = ids.remove();
        } else {
            id = lastId + 1;
        }
        return new Place(id, now, new Link(end.chain(), end.lastId(), end.lastTag(), earlier));
    }

    /** Makes a row that was just inserted the end of its chain. */
    public void added(long id, ByteString tag) {
        AuditHead end = head == null ? open(false) : head;
        head = new AuditHead(end.chain(), end.version(), id, AuditHead.shorten(tag), end.total() + 1, end.sums());
        lastId = id;
        earlier++;
        dirty = true;
    }

    /** Adds to one of the {@link TableSums}, after a row of its table has changed. */
    public void addToSum(int index, long term) {
        change = change.plus(index, term);
        dirty = true;
    }

    /** Replaces all heads, when every row has been linked anew into the first chain. */
    public void restart(long endId, long endTag, long total, TableSums sums) {
        long version = sql.now() << VERSION_SHIFT;
        sql.update("DELETE FROM audit_heads");
        new AuditHead(0, version, endId, endTag, total, sums).write(sql);
        for (int chain = 1; chain < CHAINS; chain++) {
            new AuditHead(chain, version, 0, 0, 0, TableSums.ZERO).write(sql);
        }
        dialect.skipAuditIds(sql, endId);
        committed.clear();
        ids.clear();
        head = null;
        change = TableSums.ZERO;
        dirty = false;
    }

    /** Lists those of the heads that a node has committed which the database now has in an earlier version. */
    static List<AuditHead> putBack(Sql sql, Map<Integer, AuditHead> committed) {
        return AuditHead.authentic(sql).stream()
                .flatMap(read -> Stream.ofNullable(committed.get(read.chain()))
                        .filter(known -> known.version() > read.version()))
                .toList();
    }

    /** Writes the head if it has changed, and commits. */
    void commit() {
        if (!dirty) {
            sql.commit();
            return;
        }
        AuditHead end = head == null ? open(false) : head;
        AuditHead next = new AuditHead(
                end.chain(),
                end.version() + 1,
                end.lastId(),
                end.lastTag(),
                end.total(),
                end.sums().plus(change));
        next.write(sql);
        sql.commit();
        committed.put(next.chain(), next);
    }

    /** Takes a chain unless the transaction has one, reads the clock, and draws ids if asked to. */
    private AuditHead open(boolean drawIds) {
        boolean draws = drawIds && dialect.isShared();
        String free = "(SELECT " + AuditHead.COLUMNS + " FROM audit_heads WHERE chain >= ? ORDER BY chain LIMIT 1"
                + (dialect.isShared() ? " FOR UPDATE SKIP LOCKED" : "") + ") AS head";
        String query = "SELECT (SELECT SUM(total) FROM audit_heads), (SELECT MAX(id) FROM audit), $now, "
                + (draws ? "nextval('audit_id_seq')" : "0") + ", head.* FROM " + free;
        int first = head == null ? 0 : head.chain();
        List<Opened> found = draws
                ? sql.list(query + ", generate_series(1, ?)", this::read, first, writes)
                : sql.list(query, this::read, first);
        if (found.isEmpty()) {
            throw noChain();
        }
        Opened opened = found.get(0);
        if (draws) {
            found.stream().map(Opened::newId).sorted().forEach(ids::add);
        }
        now = opened.now();
        if (head != null) {
            return head;
        }
        AuditHead end = latest(opened);
        head = end;
        earlier = opened.total();
        lastId = Math.max(opened.lastId(), end.lastId());
        return end;
    }

    /** If the head was put back or changed, the chain goes on in a way that keeps the evidence. */
    private AuditHead latest(Opened opened) {
        AuditHead known = committed.get(opened.chain());
        if (known != null
                && opened.head()
                        .filter(read -> read.version() >= known.version())
                        .isEmpty()) {
            return known;
        }
        return opened.head()
                .orElseGet(() -> new AuditHead(
                        opened.chain(), now << VERSION_SHIFT, AuditHead.UNKNOWN_ID, 0, 0, TableSums.ZERO));
    }

    private Opened read(Sql.Columns row) throws SQLException {
        long total = row.number();
        long highestId = row.number();
        long time = row.number();
        long newId = row.number();
        int chain = row.count();
        return new Opened(chain, AuditHead.read(sql, chain, row), total, highestId, time, newId);
    }

    private RuntimeException noChain() {
        if (AuditHead.exists(sql)) {
            return new StoreFailure(new SQLException("more than " + CHAINS + " nodes are writing at once"));
        }
        return new SigningException(
                ErrorCode.DAMAGED_STORE,
                "The proof of the audit log was removed from the database, so nothing can be written. Restore a"
                        + " backup into a new folder, or verify the log and accept the changes.");
    }
}
