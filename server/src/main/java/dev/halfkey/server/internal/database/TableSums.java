package dev.halfkey.server.internal.database;

import dev.halfkey.shaded.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Four 64-bit sums, each over a keyed hash of every tag in some tables. A tag cannot show that its row was deleted or
 * replaced by an earlier one, but the sum then differs from the one that the server kept.
 */
public record TableSums(ByteString bytes) {
    /** How many sums there are. */
    public static final int COUNT = 4;

    /** The sums of empty tables. */
    public static final TableSums ZERO = new TableSums(ByteString.copyFrom(new byte[COUNT * Long.BYTES]));

    /**
     * Returns what a row with this tag adds to its sum. The place counts, or a row could be hidden by moving its tag.
     *
     * @param place the table's name, and then the row's primary key
     */
    public static long term(Sql sql, List<Object> place, ByteString tag) {
        List<Object> values = new ArrayList<>(place);
        values.add(tag);
        return AuditHead.shorten(sql.tagKey().tag("term of a sum", values.toArray()));
    }

    /** Returns one sum. */
    public long get(int index) {
        return bytes.asReadOnlyByteBuffer().slice().getLong(index * Long.BYTES);
    }

    /** Adds to one sum. */
    public TableSums plus(int index, long term) {
        byte[] sums = bytes.toByteArray();
        ByteBuffer.wrap(sums).putLong(index * Long.BYTES, get(index) + term);
        return new TableSums(ByteString.copyFrom(sums));
    }

    /** Adds to every sum. */
    public TableSums plus(TableSums other) {
        TableSums sums = this;
        for (int i = 0; i < COUNT; i++) {
            sums = sums.plus(i, other.get(i));
        }
        return sums;
    }
}
