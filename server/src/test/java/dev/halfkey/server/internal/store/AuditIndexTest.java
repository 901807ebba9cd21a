package dev.halfkey.server.internal.store;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.Hash;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.store.AuditTable.Filter;
import dev.halfkey.server.testing.Backend;
import dev.halfkey.shaded.protobuf.ByteString;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AuditIndexTest {
    private static final int ROWS = 2000;

    @ParameterizedTest
    @EnumSource
    void searchByDigestOrTime_usesItsIndex_andMissesNoRowThatIsOutOfOrder(Backend backend, @TempDir Path dir) {
        String url = backend.create();
        try (Store store = Store.open(dir, url)) {
            store.database().change(Scope.ALL, sql -> {
                for (int i = 1; i <= ROWS; i++) {
                    AuditRow.Builder row = AuditRow.newBuilder().setMillis(i == 1500 ? ROWS : i);
                    AuditTable.add(sql, row.setAction("sign").setDigest(digest(i)), AuditTable.SIGNED, "");
                }
            });
            if (backend == Backend.POSTGRES) {
                Backend.execute(dir, url, "ANALYZE audit");
            }
            Map<Filter, Object> byDigest = Map.of(Filter.DIGEST, digest(7));
            Map<Filter, Object> byTime = Map.of(Filter.SINCE, ROWS - 1L, Filter.ACTION, "sign");

            assertEquals(List.of(digest(7)), digests(store, byDigest));
            assertEquals(List.of(digest(1500), digest(ROWS - 1), digest(ROWS)), digests(store, byTime));
            assertUses("audit_by_digest", backend, store, byDigest);
            assertUses("audit_by_time", backend, store, byTime);
        }
    }

    private static void assertUses(String index, Backend backend, Store store, Map<Filter, Object> filters) {
        String plan = store.database().read(sql -> {
            AuditSearch.Query query = new AuditSearch(sql, filters, false).query(null, 1000);
            Object[] values = query.values().toArray();
            List<String> steps = backend == Backend.POSTGRES
                    ? sql.list("EXPLAIN " + query.text(), Sql.Columns::text, values)
                    : sql.list(
                            "EXPLAIN QUERY PLAN " + query.text(),
                            row -> String.join(" ", row.text(), row.text(), row.text(), row.text()),
                            values);
            return String.join("\n", steps);
        });
        assertTrue(plan.contains(index) && !plan.contains("SCAN audit") && !plan.contains("Seq Scan"), plan);
    }

    private static List<ByteString> digests(Store store, Map<Filter, Object> filters) {
        return store.database().read(sql -> AuditTable.list(sql, filters, 10, false)).stream()
                .map(AuditRow::getDigest)
                .toList();
    }

    private static ByteString digest(int number) {
        return ByteString.copyFrom(
                Hash.SHA256.newDigest().digest(BigInteger.valueOf(number).toByteArray()));
    }
}
