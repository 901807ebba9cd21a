package dev.halfkey.benchmarks.harness;

import dev.halfkey.client.internal.store.Disk;
import dev.halfkey.client.internal.store.Home;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.proto.server.GenerationRow;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.store.KeyRecord;
import dev.halfkey.proto.wire.KeyDescription;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.KeyTable;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.internal.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Fills a store without running key generation, by filing one real key's shares under many new names and random ids.
 * Each copy is sealed and indexed by the server's and the client's own code, and signs like any key. Neither side can
 * tell that the copies are alike: every cache goes by name or id.
 */
public final class KeyCopies {
    private static final int BATCH = 1000;

    /** These files are thrown away, so they need not be durable. */
    private static final class PlainDisk implements Disk {
        @Override
        public void write(Path file, byte[] content) throws IOException {
            Files.write(file, content);
        }

        @Override
        public void erase(Path file) throws IOException {
            Files.deleteIfExists(file);
        }
    }

    private KeyCopies() {}

    /**
     * Adds copies of a key to a server, and gives the client its share of some of them.
     *
     * @param stride the client gets one copy in this many
     * @return the names of the client's copies
     */
    public static List<String> add(Endpoint server, Account account, String original, int count, int stride) {
        List<String> held = new ArrayList<>();
        try (Store store = Store.open(server.dir(), null);
                Home home = account.files(new PlainDisk())) {
            KeyRecord record = home.keys().read(original).orElseThrow();
            SharingId id = new SharingId(account.name(), record.getKey().getId());
            SharingRow row =
                    store.database().read(sql -> SharingTable.find(sql, id)).orElseThrow();
            GenerationRow generation =
                    store.database().read(sql -> GenerationTable.of(sql, id)).get(0);
            byte[] share = store.vault().open(row, generation);
            for (int first = 0; first < count; first += BATCH) {
                List<SharingRow> batch = new ArrayList<>();
                for (int i = first; i < Math.min(count, first + BATCH); i++) {
                    String name = "copy" + i;
                    KeyDescription key = record.getKey().toBuilder()
                            .setId(store.randomBytes(KeyInfo.ID_BYTES))
                            .build();
                    batch.add(row.toBuilder()
                            .setName(name)
                            .setKeyName(name)
                            .setId(key.getId())
                            .setKeyId(key.getId())
                            .setDescription(key.toByteString())
                            .build());
                    if (i % stride == 0) {
                        home.keys()
                                .write(
                                        name,
                                        record.toBuilder()
                                                .setName(name)
                                                .setKey(key)
                                                .build());
                        held.add(name);
                    }
                }
                store.database().change(Scope.of(account.name()), sql -> {
                    for (SharingRow copy : batch) {
                        KeyTable.insert(sql, copy);
                        GenerationTable.insert(
                                sql, SharingId.of(copy), store.vault().seal(sql, copy, generation.toBuilder(), share));
                    }
                });
            }
        }
        return held;
    }
}
