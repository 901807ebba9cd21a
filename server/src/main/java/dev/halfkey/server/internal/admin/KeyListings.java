package dev.halfkey.server.internal.admin;

import dev.halfkey.Curve;
import dev.halfkey.Scheme;
import dev.halfkey.proto.server.GenerationRow;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.server.KeyStatus;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.lockout.LockoutRules;
import dev.halfkey.server.internal.runtime.ShareCache;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.Store;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Keys as the public API shows them. */
public record KeyListings(Store store) {
    /** Lists the keys by client and name. */
    public List<KeyStatus> keys() {
        List<KeyStatus> keys = new ArrayList<>();
        store.database().snapshot(sql -> {
            Pages.keys(
                    sql,
                    page -> page.stream().filter(key -> !key.getDeleted()).forEach(key -> keys.add(key(sql, key))));
            return keys;
        });
        keys.sort(Comparator.comparing(KeyStatus::client).thenComparing(KeyStatus::name));
        return List.copyOf(keys);
    }

    /** Finds one key. */
    public KeyStatus key(String client, String name) {
        return store.database().snapshot(sql -> key(sql, Control.find(sql, client, name)));
    }

    private KeyStatus key(Sql sql, SharingRow key) {
        List<GenerationRow> rows = GenerationTable.of(sql, SharingId.of(key));
        List<GenerationRow> committed =
                rows.stream().filter(row -> row.getPosition() > 0).toList();
        GenerationRow active =
                committed.isEmpty() ? GenerationRow.getDefaultInstance() : committed.get(committed.size() - 1);
        return new Key(
                key,
                active.getGeneration().getNumber(),
                committed.size(),
                rows.size() > committed.size(),
                active.getEpoch() < key.getControls().getMinEpoch(),
                rows.stream().anyMatch(row -> !store.vault().opens(sql, key, row)));
    }

    private record Key(
            SharingRow row,
            long generation,
            int generationsHeld,
            boolean isPending,
            boolean needsRefresh,
            boolean isDamaged)
            implements KeyStatus {
        @Override
        public String client() {
            return row.getClient();
        }

        @Override
        public String name() {
            return row.getName();
        }

        @Override
        public Scheme scheme() {
            return ShareCache.info(row).suite().scheme();
        }

        @Override
        public Curve curve() {
            return Curve.forName(ShareCache.description(row).getCurve());
        }

        @Override
        public String publicKey() {
            return generation == 0
                    ? ""
                    : HexFormat.of().formatHex(row.getPublicKey().toByteArray());
        }

        @Override
        public Instant created() {
            return Instant.ofEpochMilli(row.getCreatedMillis());
        }

        @Override
        public boolean isImported() {
            return row.getImported();
        }

        @Override
        public boolean isDisabled() {
            return row.getControls().getDisabled();
        }

        @Override
        public boolean isLocked() {
            return LockoutRules.isLocked(row.getControls());
        }

        @Override
        public Optional<String> lockReason() {
            return isLocked() ? Optional.of(row.getControls().getLockReason()) : Optional.empty();
        }

        @Override
        public int strikes() {
            return row.getControls().getStrikes();
        }

        @Override
        public int unlocks() {
            return row.getControls().getUnlocks();
        }

        @Override
        public OptionalLong perHour() {
            return row.getControls().hasPerHour()
                    ? OptionalLong.of(row.getControls().getPerHour())
                    : OptionalLong.empty();
        }

        @Override
        public long signatures() {
            return row.getControls().getSignatures();
        }

        @Override
        public String toString() {
            return client() + "/" + name();
        }
    }
}
