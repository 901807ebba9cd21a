package dev.halfkey.server;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.AuditTable.Filter;
import dev.halfkey.shaded.protobuf.ByteString;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;

/** Which entries of the audit log to read. Immutable: each method returns a narrower copy. */
public final class AuditQuery {
    private static final AuditQuery ALL = new AuditQuery(Map.of(), Integer.MAX_VALUE, false);

    final Map<Filter, Object> filters;
    final int count;
    final boolean last;

    private AuditQuery(Map<Filter, Object> filters, int count, boolean last) {
        this.filters = filters;
        this.count = count;
        this.last = last;
    }

    /** Matches every entry. */
    public static AuditQuery all() {
        return ALL;
    }

    /** Keeps one client's entries. */
    public AuditQuery client(String client) {
        return with(Filter.CLIENT, AuditTable.plain(client));
    }

    /** Keeps the entries of keys with this name. */
    public AuditQuery key(String key) {
        return with(Filter.KEY, AuditTable.plain(key));
    }

    /** Keeps the entries of one owner's key, for all of its users. */
    public AuditQuery key(String owner, String key) {
        return key(key).with(Filter.OWNER, AuditTable.plain(owner));
    }

    /** Keeps the entries with this {@link AuditEntry#action}. */
    public AuditQuery action(String action) {
        return with(Filter.ACTION, AuditTable.plain(action));
    }

    /** Keeps the entries with this {@link AuditEntry#outcome}. */
    public AuditQuery outcome(String outcome) {
        return with(Filter.OUTCOME, AuditTable.plain(outcome));
    }

    /** Keeps the requests to sign this digest, or any with the same {@link SigningRequest#signedValue}. */
    public AuditQuery digest(byte[] digest) {
        return with(Filter.DIGEST, ByteString.copyFrom(digest));
    }

    /** Keeps the entries from this time on. */
    public AuditQuery since(Instant time) {
        return with(Filter.SINCE, time.toEpochMilli());
    }

    /** Keeps the entries before this time. */
    public AuditQuery until(Instant time) {
        return with(Filter.UNTIL, time.toEpochMilli());
    }

    /** Keeps the entries that follow the one with this id. With {@link #limit}, it pages through the log. */
    public AuditQuery after(long id) {
        return with(Filter.AFTER, id);
    }

    /** Keeps only the first so many entries that match. */
    public AuditQuery limit(int entries) {
        return new AuditQuery(filters, positive(entries), false);
    }

    /** Keeps only the last so many entries that match. */
    public AuditQuery last(int entries) {
        return new AuditQuery(filters, positive(entries), true);
    }

    private AuditQuery with(Filter filter, Object value) {
        Map<Filter, Object> narrower = new EnumMap<>(Filter.class);
        narrower.putAll(filters);
        narrower.put(filter, value);
        return new AuditQuery(narrower, count, last);
    }

    private static int positive(int entries) {
        if (entries < 1) {
            throw new SigningException(ErrorCode.BAD_INPUT, "The number of entries must be at least 1.");
        }
        return entries;
    }
}
