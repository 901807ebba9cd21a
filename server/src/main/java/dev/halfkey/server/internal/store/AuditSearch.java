package dev.halfkey.server.internal.store;

import dev.halfkey.SigningException;
import dev.halfkey.internal.Suites;
import dev.halfkey.internal.algorithm.EcdsaAlgorithm;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.KeyDescription;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.store.AuditTable.Filter;
import dev.halfkey.shaded.protobuf.ByteString;
import dev.halfkey.shaded.protobuf.InvalidProtocolBufferException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One search of the audit log. For a digest, the index finds the rows that could have its signed value, and the curve
 * of each row's key decides.
 */
final class AuditSearch {
    /** A statement and its parameters. */
    record Query(String text, List<Object> values) {}

    private final Sql sql;
    private final Map<Filter, Object> filters;
    private final boolean backwards;
    private final Map<KeyId, Optional<KeyInfo>> keys = new HashMap<>();

    AuditSearch(Sql sql, Map<Filter, Object> filters, boolean backwards) {
        this.sql = sql;
        this.filters = filters;
        this.backwards = backwards;
    }

    /** Returns up to so many rows, oldest first. */
    List<AuditRow> rows(int count) {
        List<AuditRow> found = new ArrayList<>();
        Long lastSeen = null;
        while (found.size() < count) {
            Query query = query(lastSeen, count);
            List<AuditRow> page =
                    sql.list(query.text(), AuditTable::read, query.values().toArray());
            page.stream().filter(this::hasValue).limit(count - found.size()).forEach(found::add);
            if (page.size() < count) {
                break;
            }
            lastSeen = page.get(count - 1).getId();
        }
        if (backwards) {
            Collections.reverse(found);
        }
        return found;
    }

    /** Asks for the candidates that lie beyond a row, in the direction of the search. */
    Query query(@Nullable Long lastSeen, int count) {
        StringBuilder text = new StringBuilder("SELECT " + AuditTable.COLUMNS + " FROM audit WHERE TRUE");
        List<Object> values = new ArrayList<>();
        filters.forEach((filter, value) -> {
            text.append(" AND ").append(filter.condition);
            if (filter == Filter.DIGEST) {
                Set<ByteString> prefixes = SignedValues.prefixes((ByteString) value);
                text.append(" (?").append(", ?".repeat(prefixes.size() - 1)).append(')');
                values.addAll(prefixes);
            } else {
                values.addAll(Collections.nCopies(filter == Filter.OWNER ? 2 : 1, value));
            }
        });
        Object since = filters.get(Filter.SINCE);
        if (since != null
                && !filters.containsKey(Filter.DIGEST)
                && filters.getOrDefault(Filter.AFTER, 0L).equals(0L)) {
            // Both databases would read the whole log in the order of ids. Adding 0 makes them use the index of times
            // to find where to start. Later pages know that already.
            text.append(" AND id >= (SELECT MIN(id + 0) FROM audit WHERE at >= ?)");
            values.add(since);
        }
        if (lastSeen != null) {
            text.append(backwards ? " AND id < ?" : " AND id > ?");
            values.add(lastSeen);
        }
        text.append(backwards ? " ORDER BY id DESC LIMIT ?" : " ORDER BY id LIMIT ?");
        values.add(count);
        return new Query(text.toString(), values);
    }

    /** Where the key's curve is unknown, any curve will do: a row too many is better than a missed signature. */
    private boolean hasValue(AuditRow row) {
        if (!(filters.get(Filter.DIGEST) instanceof ByteString digest) || digest.equals(row.getDigest())) {
            return true;
        }
        return keys.computeIfAbsent(
                        KeyId.of(row),
                        key -> SharingTable.of(sql, key).stream().findFirst().flatMap(AuditSearch::info))
                .map(key -> SignedValues.areEqual(key.algorithm(), key.curve(), digest, row.getDigest()))
                .orElseGet(() -> EcdsaAlgorithm.CURVES.stream()
                        .anyMatch(curve ->
                                SignedValues.areEqual(EcdsaAlgorithm.INSTANCE, curve, digest, row.getDigest())));
    }

    private static Optional<KeyInfo> info(SharingRow key) {
        try {
            return Optional.of(Suites.read(KeyDescription.parseFrom(key.getDescription())));
        } catch (InvalidProtocolBufferException | SigningException unreadable) {
            return Optional.empty();
        }
    }
}
