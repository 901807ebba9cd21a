package dev.halfkey.server.internal.runtime;

import dev.halfkey.internal.lifecycle.Generations;
import dev.halfkey.internal.lifecycle.Sharings;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.Generation;
import dev.halfkey.proto.wire.KeyRef;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.KeyId;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One client's sharings of one key. It has several from a resharing on.
 *
 * @param state their generations, and the fence of any pending one
 */
public record ClientSharings(List<SharingRow> rows, Sharings state) {
    /** Reads them. There may be none. */
    public static ClientSharings read(Sql sql, KeyId key, String client) {
        List<SharingRow> rows = SharingTable.of(sql, key, client);
        Map<ByteString, Generations> byId = new HashMap<>();
        for (SharingRow row : rows) {
            SharingId id = SharingId.of(row);
            Generations held = GenerationTable.state(sql, id, Generation.getDefaultInstance());
            Generation pending = held.pending();
            byId.put(id.id(), pending == null ? held : GenerationTable.state(sql, id, pending));
        }
        return new ClientSharings(rows, new Sharings(byId));
    }

    /** Finds one by its id. */
    public Optional<SharingRow> row(ByteString id) {
        return rows.stream().filter(row -> row.getId().equals(id)).findAny();
    }

    /** Returns the number of the newest committed generation, or 0. */
    public long newest() {
        return committed().stream()
                .mapToLong(ref -> ref.getGeneration().getNumber())
                .max()
                .orElse(0);
    }

    /** Lists the committed generations of all. */
    public List<KeyRef> committed() {
        return rows.stream()
                .flatMap(row -> state.of(row.getId()).committed().stream()
                        .map(generation -> KeyRef.newBuilder()
                                .setKeyId(row.getId())
                                .setGeneration(generation)
                                .build()))
                .toList();
    }
}
