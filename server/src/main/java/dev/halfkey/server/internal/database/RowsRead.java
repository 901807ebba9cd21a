package dev.halfkey.server.internal.database;

import dev.halfkey.shaded.protobuf.ByteString;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The tags that one write transaction has read. Its locks keep other nodes from the rows that it changes, but not an
 * intruder. One who showed it an earlier row, and then the latest again, would get the earlier values written under a
 * new tag and with the right sums.
 */
public final class RowsRead {
    private final Map<List<Object>, ByteString> tags = new HashMap<>();
    private final Set<List<Object>> changedMeanwhile = new HashSet<>();

    RowsRead() {}

    /** Notes the tag of a row, which is empty if it is absent. Its place is its table's name and its primary key. */
    public void add(List<Object> place, ByteString tag) {
        ByteString earlier = tags.put(place, tag);
        if (earlier != null && !earlier.equals(tag)) {
            changedMeanwhile.add(place);
        }
    }

    /** Forgets a row that the transaction writes, and tells whether every read gave the same tag. */
    public boolean forget(List<Object> place) {
        tags.remove(place);
        return !changedMeanwhile.contains(place);
    }
}
