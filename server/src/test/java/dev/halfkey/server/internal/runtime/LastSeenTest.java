package dev.halfkey.server.internal.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.store.LastSeenTable;
import dev.halfkey.server.internal.store.Store;
import dev.halfkey.server.testing.Backend;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LastSeenTest {
    @ParameterizedTest
    @EnumSource
    void client_isWrittenOnceAMinute_andNeverMovesBack(Backend backend, @TempDir Path dir) {
        try (Store store = Store.open(dir, backend.create())) {
            Database database = store.database();
            AtomicLong nanos = new AtomicLong();
            LastSeen lastSeen = new LastSeen(database, nanos::get);
            lastSeen.note("alice");
            assertEquals(Map.of(), database.read(LastSeenTable::all));
            lastSeen.store();
            Map<String, Long> first = database.read(LastSeenTable::all);
            assertTrue(first.containsKey("alice"));

            database.change(Scope.ALL, sql -> LastSeenTable.raise(sql, "alice", 1));
            assertEquals(first, database.read(LastSeenTable::all));

            database.change(Scope.ALL, sql -> sql.update("DELETE FROM settings WHERE name = 'seen:alice'"));
            lastSeen.note("alice");
            nanos.addAndGet(Duration.ofMinutes(1).toNanos());
            lastSeen.store();
            assertEquals(Map.of(), database.read(LastSeenTable::all));

            lastSeen.note("alice");
            lastSeen.store();
            assertTrue(database.read(LastSeenTable::all).get("alice") >= first.get("alice"));
        }
    }
}
