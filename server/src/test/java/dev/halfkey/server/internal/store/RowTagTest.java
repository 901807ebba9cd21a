package dev.halfkey.server.internal.store;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.halfkey.server.internal.admin.Rotation;
import dev.halfkey.shaded.protobuf.ByteString;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RowTagTest {
    private static final RowTag ROW = RowTag.of("t", "ab", "c");

    @TempDir
    Path dir;

    @Test
    void tag_dependsOnTheTableAndOnEachValuesTypeAndBounds() {
        List<RowTag> rows = List.of(
                ROW,
                RowTag.of("u", "ab", "c"),
                RowTag.of("t", "a", "bc"),
                RowTag.of("t", "ab", ByteString.copyFromUtf8("c")),
                RowTag.of("t", "ab", ""),
                RowTag.of("t", "ab", 0),
                RowTag.of("t", "ab", false),
                RowTag.of("t", "ab", null));
        try (Store store = Store.open(dir, null)) {
            assertEquals(
                    rows.size(),
                    rows.stream()
                            .map(row -> store.database().read(row::compute))
                            .distinct()
                            .count());
        }
    }

    @Test
    void tag_outlivesARotation_andIsRefusedByAnotherServer() {
        ByteString tag;
        try (Store store = Store.open(dir.resolve("one"), null)) {
            tag = store.database().read(ROW::compute);
            new Rotation(store).rotate();
        }
        try (Store same = Store.open(dir.resolve("one"), null);
                Store other = Store.open(dir.resolve("other"), null)) {
            assertEquals(tag, same.database().read(ROW::compute));
            assertNotEquals(tag, other.database().read(ROW::compute));
            assertEquals(false, other.database().read(sql -> ROW.matches(sql, tag)));
        }
    }
}
