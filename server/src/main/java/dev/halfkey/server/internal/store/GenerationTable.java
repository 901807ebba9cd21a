package dev.halfkey.server.internal.store;

import dev.halfkey.internal.lifecycle.Generations;
import dev.halfkey.proto.server.FenceRow;
import dev.halfkey.proto.server.GenerationRow;
import dev.halfkey.proto.wire.Generation;
import dev.halfkey.proto.wire.KeyRef;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.store.TaggedTable.Stored;
import dev.halfkey.shaded.protobuf.ByteString;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The tables of sealed shares and of fences. */
public final class GenerationTable {
    /** What a generation's tag covers. The seal of its share covers the rest that matters. */
    record Place(SharingId sharing, Generation generation, long position, int epoch, long createdMillis) {
        private static Place of(SharingId sharing, GenerationRow row) {
            return new Place(sharing, row.getGeneration(), row.getPosition(), row.getEpoch(), row.getCreatedMillis());
        }
    }

    static final TaggedTable<Place> PLACES = new TaggedTable<>(
            TaggedTable.Sum.SHARES,
            "generations",
            List.of("client", "sharing_id", "number", "id"),
            "client, sharing_id, number, id, position, epoch, created_at",
            row -> new Place(
                    new SharingId(row.text(), row.bytes()), generation(row), row.number(), row.count(), row.number()),
            place -> List.of(values(place.sharing(), place.generation())),
            place -> RowTag.of(
                    "generations",
                    place.sharing().client(),
                    place.sharing().id(),
                    place.generation().getNumber(),
                    place.generation().getId(),
                    place.position(),
                    place.epoch(),
                    place.createdMillis()),
            place -> "generation " + place.generation().getNumber() + " of a key of "
                    + place.sharing().client());

    private static final String SELECT =
            "SELECT " + PLACES.columns() + ", tag, confirmation, master_key_id, share, client_backup FROM generations";
    private static final String OF_SHARING = " WHERE client = ? AND sharing_id = ? ORDER BY position";
    private static final String ONE = " WHERE client = ? AND sharing_id = ? AND number = ? AND id = ?";

    private GenerationTable() {}

    /** Lists a sharing's generations: the pending one, then the others in the order of their commits. */
    public static List<GenerationRow> of(Sql sql, SharingId sharing) {
        return sql.list(SELECT + OF_SHARING, row -> read(sql, row), sharing.client(), sharing.id());
    }

    /** Finds one generation. */
    public static Optional<GenerationRow> find(Sql sql, SharingId sharing, Generation generation) {
        return sql.one(SELECT + ONE, row -> read(sql, row), values(sharing, generation));
    }

    /**
     * Reads the state of a sharing, as far as a transition that names this generation depends on it. It fails if a
     * generation's row was changed.
     */
    public static Generations state(Sql sql, SharingId sharing, Generation named) {
        List<Generation> committed = new ArrayList<>();
        Generation pending = null;
        for (Stored<Place> stored : PLACES.list(sql, OF_SHARING, sharing.client(), sharing.id())) {
            Place place = PLACES.require(stored, RowTag.WAY_OUT);
            if (place.position() == 0) {
                pending = place.generation();
            } else {
                committed.add(place.generation());
            }
        }
        return new Generations(committed, pending, isFenced(sql, sharing, named) ? Set.of(named) : Set.of());
    }

    /** Adds a generation. */
    public static void insert(Sql sql, SharingId sharing, GenerationRow row) {
        PLACES.put(
                sql,
                Place.of(sharing, row),
                tag -> sql.update(
                        "INSERT INTO generations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                        sharing.client(),
                        sharing.id(),
                        row.getGeneration().getNumber(),
                        row.getGeneration().getId(),
                        row.getPosition(),
                        row.getEpoch(),
                        row.getCreatedMillis(),
                        row.getConfirmation(),
                        row.getMasterKeyId(),
                        row.getShare(),
                        tag,
                        row.getClientBackup()));
    }

    /** Stores a generation's share, sealed anew, and leaves its tag. {@link Database#scrub} must follow the commit. */
    public static void replaceShare(Sql sql, SharingId sharing, GenerationRow row) {
        update(sql, "master_key_id = ?, share = ?", sharing, row.getGeneration(), row.getMasterKeyId(), row.getShare());
    }

    /** Stores the backup of the client's share in one generation, and drops that of any other. */
    public static void keepBackup(Sql sql, SharingId sharing, Generation generation, ByteString backup) {
        sql.update(
                "UPDATE generations SET client_backup = NULL WHERE client = ? AND sharing_id = ?",
                sharing.client(),
                sharing.id());
        update(sql, "client_backup = ?", sharing, generation, backup);
    }

    /** Makes a generation the last committed. */
    public static void commit(Sql sql, SharingId sharing, Generation generation, ByteString confirmation) {
        long position = sql.one(
                        "SELECT MAX(position) + 1 FROM generations WHERE client = ? AND sharing_id = ?",
                        Sql.Columns::number,
                        sharing.client(),
                        sharing.id())
                .orElseThrow();
        for (Stored<Place> held : PLACES.find(sql, values(sharing, generation))) {
            update(sql, "confirmation = ?", sharing, generation, confirmation);
            put(
                    sql,
                    new Place(
                            sharing,
                            generation,
                            position,
                            provenEpoch(held),
                            held.row().createdMillis()));
        }
    }

    /** Deletes a generation. {@link Database#scrub} must follow the commit. */
    public static void erase(Sql sql, SharingId sharing, Generation generation) {
        PLACES.delete(sql, ONE, values(sharing, generation));
    }

    /** Lists the master keys under which any share is sealed. */
    public static List<ByteString> masterKeysInUse(Sql sql) {
        return sql.list("SELECT DISTINCT master_key_id FROM generations", Sql.Columns::bytes);
    }

    /** Tells whether a generation is fenced. */
    public static boolean isFenced(Sql sql, SharingId sharing, Generation generation) {
        return sql.one("SELECT 1 FROM fences" + ONE, Sql.Columns::count, values(sharing, generation))
                .isPresent();
    }

    /** Fences a generation. */
    public static void fence(Sql sql, SharingId sharing, Generation generation) {
        sql.update("INSERT INTO fences VALUES (?, ?, ?, ?, FALSE) ON CONFLICT DO NOTHING", values(sharing, generation));
    }

    /** Makes a generation's fence hold even against a commit that completes another server's. */
    public static void abandon(Sql sql, SharingId sharing, Generation generation) {
        sql.update("UPDATE fences SET abandoned = TRUE" + ONE, values(sharing, generation));
    }

    /** Tells whether a generation was abandoned. Only a restore can bring its share back. */
    public static boolean isAbandoned(Sql sql, SharingId sharing, Generation generation) {
        return sql.one("SELECT 1 FROM fences" + ONE + " AND abandoned", Sql.Columns::count, values(sharing, generation))
                .isPresent();
    }

    /** Counts a client's fences. */
    public static long fenceCount(Sql sql, String client) {
        return sql.one("SELECT COUNT(*) FROM fences WHERE client = ?", Sql.Columns::number, client)
                .orElseThrow();
    }

    /** Deletes a client's fences of generations that the server does not hold. */
    public static void eraseFencesWithoutShares(Sql sql, String client) {
        sql.update(
                "DELETE FROM fences WHERE client = ? AND NOT abandoned AND NOT EXISTS (SELECT 1 FROM generations g"
                        + " WHERE g.client = fences.client AND g.sharing_id = fences.sharing_id"
                        + " AND g.number = fences.number AND g.id = fences.id)",
                client);
    }

    /** Lists the fences that follow one. The default row precedes all. */
    public static List<FenceRow> fencesAfter(Sql sql, FenceRow last, int count) {
        return sql.list(
                "SELECT client, sharing_id, number, id, abandoned FROM fences"
                        + " WHERE (client, sharing_id, number, id) > (?, ?, ?, ?)"
                        + " ORDER BY client, sharing_id, number, id LIMIT ?",
                row -> FenceRow.newBuilder()
                        .setClient(row.text())
                        .setKey(KeyRef.newBuilder().setKeyId(row.bytes()).setGeneration(generation(row)))
                        .setAbandoned(row.flag())
                        .build(),
                last.getClient(),
                last.getKey().getKeyId(),
                last.getKey().getGeneration().getNumber(),
                last.getKey().getGeneration().getId(),
                count);
    }

    /** Counts a generation whose row was changed as older than every lock. */
    static void disarm(Sql sql, Stored<Place> changed) {
        Place place = changed.row();
        put(sql, new Place(place.sharing(), place.generation(), place.position(), 0, place.createdMillis()));
    }

    private static int provenEpoch(Stored<Place> stored) {
        return stored.authentic() ? stored.row().epoch() : 0;
    }

    private static void put(Sql sql, Place place) {
        PLACES.put(
                sql,
                place,
                tag -> update(
                        sql,
                        "position = ?, epoch = ?, created_at = ?, tag = ?",
                        place.sharing(),
                        place.generation(),
                        place.position(),
                        place.epoch(),
                        place.createdMillis(),
                        tag));
    }

    private static int update(Sql sql, String assignments, SharingId sharing, Generation generation, Object... values) {
        return sql.update(
                "UPDATE generations SET " + assignments + ONE,
                Stream.concat(Stream.of(values), Stream.of(values(sharing, generation)))
                        .toArray());
    }

    private static Object[] values(SharingId sharing, Generation generation) {
        return new Object[] {sharing.client(), sharing.id(), generation.getNumber(), generation.getId()};
    }

    private static Generation generation(Sql.Columns row) throws SQLException {
        return Generation.newBuilder()
                .setNumber(row.number())
                .setId(row.bytes())
                .build();
    }

    private static GenerationRow read(Sql sql, Sql.Columns row) throws SQLException {
        Stored<Place> stored = PLACES.read(sql, row);
        return GenerationRow.newBuilder()
                .setGeneration(stored.row().generation())
                .setPosition(stored.row().position())
                .setEpoch(provenEpoch(stored))
                .setCreatedMillis(stored.row().createdMillis())
                .setConfirmation(row.bytes())
                .setMasterKeyId(row.bytes())
                .setShare(row.bytes())
                .setClientBackup(row.bytes())
                .build();
    }
}
