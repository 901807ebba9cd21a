package dev.halfkey.server.internal.store;

import dev.halfkey.proto.server.ClientRow;
import dev.halfkey.proto.server.KeyControls;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.Generation;
import dev.halfkey.server.internal.database.Database;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.store.TaggedTable.Stored;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** The table of sharings. Each is read together with its key. Neither holds a secret. */
public final class SharingTable {
    /**
     * All that decides whether a generation may sign, read at one instant.
     *
     * @param key the sharing with its key, which is empty if the sharing is unknown or the key is deleted
     * @param committed whether the generation is a committed one
     * @param now the database's clock
     * @param policyVersion changes whenever the policy file does
     */
    public record Status(
            ClientRow client,
            SharingRow key,
            boolean committed,
            int generationEpoch,
            long generationMillis,
            long now,
            PolicyTable.Version policyVersion) {
        /** Returns the key's controls. */
        public KeyControls controls() {
            return key.getControls();
        }

        /** Returns a number that rises whenever the key or this sharing is locked. */
        public int epoch() {
            return key.getControls().getEpoch() + key.getLockEpoch();
        }
    }

    /** The lock of a sharing whose tag is wrong. */
    static final String TAMPERED = "TAMPERED";

    /** The tag leaves out the name and the description, to which the shares themselves are bound. */
    static final TaggedTable<SharingRow> SHARINGS = new TaggedTable<>(
            TaggedTable.Sum.KEYS,
            "sharings AS s",
            List.of("client", "id"),
            "s.client, s.id, s.creator, s.key_id, s.name, s.description, s.lock_reason, s.lock_epoch, s.replaced",
            row -> SharingRow.newBuilder()
                    .setClient(row.text())
                    .setId(row.bytes())
                    .setCreator(row.text())
                    .setKeyId(row.bytes())
                    .setName(row.text())
                    .setDescription(row.bytes())
                    .setLockReason(row.text())
                    .setLockEpoch(row.count())
                    .setReplaced(row.flag())
                    .build(),
            row -> List.of(row.getClient(), row.getId()),
            row -> RowTag.of(
                    "sharings",
                    row.getClient(),
                    row.getId(),
                    row.getCreator(),
                    row.getKeyId(),
                    row.getLockReason(),
                    row.getLockEpoch(),
                    row.getReplaced()),
            row -> "the sharing " + row.getClient() + "/" + row.getName());

    private static final String COLUMNS = SHARINGS.columns() + ", s.tag, " + KeyTable.COLUMNS;
    private static final String JOIN_KEY = " JOIN keys k ON k.creator = s.creator AND k.id = s.key_id";
    private static final String SELECT = "SELECT " + COLUMNS + " FROM sharings s" + JOIN_KEY;
    private static final String STATUS = "SELECT " + ClientTable.COLUMNS + ", " + COLUMNS
            + ", g.client, g.sharing_id, g.number, g.id, g.position, g.epoch, g.created_at, g.tag, $now, "
            + PolicyTable.VERSION + " FROM clients c"
            + " LEFT JOIN sharings s ON s.client = c.name AND s.id = ?"
            + " LEFT" + JOIN_KEY + " AND NOT k.deleted"
            + " LEFT JOIN generations g ON g.client = s.client AND g.sharing_id = s.id AND g.number = ? AND g.id = ?"
            + " AND k.id IS NOT NULL WHERE c.name = ?";

    private SharingTable() {}

    /** Tells whether a sharing is the one that its key was created with. */
    public static boolean isFirst(SharingRow sharing) {
        return KeyId.of(KeyTable.withDefaults(sharing))
                .equals(SharingId.of(sharing).asFirstSharing());
    }

    /** Tells whether a resharing has replaced a sharing, and its shares are erased. */
    public static boolean isRetired(Sql sql, SharingRow sharing) {
        return sharing.getReplaced()
                && GenerationTable.of(sql, SharingId.of(sharing)).isEmpty();
    }

    /** Tells whether the row of a sharing, or of its key, was changed without the master key. */
    public static boolean isTampered(SharingRow sharing) {
        return sharing.getTampered() || sharing.getControls().getTampered();
    }

    /** Reads a client, its sharing, the key and one generation, in one query. It is empty for an unknown client. */
    public static Optional<Status> status(Sql sql, SharingId sharing, Generation generation) {
        return sql.one(
                STATUS,
                row -> readStatus(sql, row, sharing),
                sharing.id(),
                generation.getNumber(),
                generation.getId(),
                sharing.client());
    }

    /** Finds a sharing, even of a deleted key. */
    public static Optional<SharingRow> find(Sql sql, SharingId sharing) {
        return sql.one(
                SELECT + " WHERE s.client = ? AND s.id = ?", row -> read(sql, row), sharing.client(), sharing.id());
    }

    /** Lists the sharings of a key, even a deleted one. */
    public static List<SharingRow> of(Sql sql, KeyId key) {
        return sql.list(
                SELECT + " WHERE s.creator = ? AND s.key_id = ? ORDER BY s.client, s.id",
                row -> read(sql, row),
                key.creator(),
                key.id());
    }

    /** Lists one client's sharings of a key. */
    public static List<SharingRow> of(Sql sql, KeyId key, String client) {
        return sql.list(
                SELECT + " WHERE s.creator = ? AND s.key_id = ? AND s.client = ? ORDER BY s.id",
                row -> read(sql, row),
                key.creator(),
                key.id(),
                client);
    }

    /** Finds a sharing of the key that a client knows by a name, as its user or else as its owner. */
    public static Optional<SharingRow> named(Sql sql, String client, String name) {
        return sql.one(
                        SELECT + " WHERE s.client = ? AND s.name = ? AND NOT k.deleted",
                        row -> read(sql, row),
                        client,
                        name)
                .or(() -> owned(sql, client, name));
    }

    /** Finds a sharing of the key that has this owner and name: the owner's, if there is one. */
    public static Optional<SharingRow> owned(Sql sql, String owner, String keyName) {
        return sql.one(
                SELECT + " WHERE k.owner = ? AND k.name = ? AND NOT k.deleted ORDER BY s.client <> k.owner LIMIT 1",
                row -> read(sql, row),
                owner,
                keyName);
    }

    /** Lists the sharings that follow one, those of deleted keys included. The default row precedes all. */
    public static List<SharingRow> after(Sql sql, SharingRow last, int count) {
        return sql.list(
                SELECT + " WHERE (s.client, s.id) > (?, ?) ORDER BY s.client, s.id LIMIT ?",
                row -> read(sql, row),
                last.getClient(),
                last.getId(),
                count);
    }

    /** Returns the scope of a sharing's client together with its key. An unknown sharing may become a key's first. */
    public static Scope exclusiveScope(Database database, SharingId sharing) {
        KeyId key = database.read(sql -> find(sql, sharing)).map(KeyId::of).orElseGet(sharing::asFirstSharing);
        return Scope.of(sharing.client()).and(key.scope());
    }

    /** Adds a sharing to a key that exists. */
    public static void insert(Sql sql, SharingRow sharing) {
        SHARINGS.put(
                sql,
                sharing,
                tag -> sql.update(
                        "INSERT INTO sharings (client, id, creator, key_id, name, description, lock_reason,"
                                + " lock_epoch, replaced, tag) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                        sharing.getClient(),
                        sharing.getId(),
                        sharing.getCreator(),
                        sharing.getKeyId(),
                        sharing.getName(),
                        sharing.getDescription(),
                        sharing.getLockReason(),
                        sharing.getLockEpoch(),
                        sharing.getReplaced(),
                        tag));
    }

    /**
     * Locks one sharing, unless it is locked already. Its new epoch voids its tickets, and no other sharing's.
     *
     * @param sharing as read in this transaction
     */
    public static void lock(Sql sql, SharingRow sharing, String reason) {
        if (sharing.getLockReason().isEmpty()) {
            setLock(sql, SharingId.of(sharing), reason, sharing.getLockEpoch() + 1);
        }
    }

    /** Replaces a sharing's lock. An empty reason lifts it. */
    public static void setLock(Sql sql, SharingId sharing, String reason, int epoch) {
        for (Stored<SharingRow> old : SHARINGS.find(sql, sharing.client(), sharing.id())) {
            SharingRow row = old.row().toBuilder()
                    .setLockReason(reason)
                    .setLockEpoch(epoch)
                    .build();
            SHARINGS.put(
                    sql,
                    row,
                    tag -> sql.update(
                            "UPDATE sharings SET lock_reason = ?, lock_epoch = ?, tag = ? WHERE client = ? AND id = ?",
                            reason,
                            epoch,
                            tag,
                            sharing.client(),
                            sharing.id()));
        }
    }

    /** Records for good that a sharing no longer signs. A row whose tag was wrong keeps that tag. */
    public static void markReplaced(Sql sql, SharingId sharing) {
        for (Stored<SharingRow> old : SHARINGS.find(sql, sharing.client(), sharing.id())) {
            sql.update(
                    "UPDATE sharings SET replaced = TRUE WHERE client = ? AND id = ?", sharing.client(), sharing.id());
            if (old.authentic()) {
                SHARINGS.seal(sql, old.row().toBuilder().setReplaced(true).build());
            }
        }
    }

    /** Replaces the name and description of a sharing. Its shares open only under those that they were sealed with. */
    public static void setNameAndDescription(Sql sql, SharingRow sharing) {
        sql.update(
                "UPDATE sharings SET name = ?, description = ? WHERE client = ? AND id = ?",
                sharing.getName(),
                sharing.getDescription(),
                sharing.getClient(),
                sharing.getId());
    }

    /** Forgets a sharing that has no shares, and its key if that has no other. */
    public static void remove(Sql sql, SharingId sharing) {
        find(sql, sharing).map(KeyId::of).ifPresent(key -> {
            SHARINGS.delete(sql, "WHERE client = ? AND id = ?", sharing.client(), sharing.id());
            if (of(sql, key).isEmpty()) {
                KeyTable.remove(sql, key);
            } else {
                deleteIfRetired(sql, key);
            }
        });
    }

    /** Deletes a key whose sharings are all retired, so that it has left this server, and tells whether they are. */
    public static boolean deleteIfRetired(Sql sql, KeyId key) {
        boolean retired = of(sql, key).stream().allMatch(sharing -> isRetired(sql, sharing));
        if (retired) {
            KeyTable.delete(sql, key);
        }
        return retired;
    }

    /** Locks a sharing whose row was changed. */
    static void disarm(Sql sql, Stored<SharingRow> changed) {
        setLock(sql, SharingId.of(changed.row()), TAMPERED, changed.row().getLockEpoch());
    }

    /** A generation whose row was changed makes its sharing read as changed. */
    private static Status readStatus(Sql sql, Sql.Columns row, SharingId sharing) throws SQLException {
        ClientRow client = ClientTable.read(sql, row);
        SharingRow key = readIfLive(sql, row, sharing);
        Stored<GenerationTable.Place> stored = GenerationTable.PLACES.read(sql, row);
        GenerationTable.Place place = stored.row();
        boolean committed = place.position() > 0;
        return new Status(
                client,
                committed && !stored.authentic()
                        ? key.toBuilder()
                                .setLockReason(TAMPERED)
                                .setTampered(true)
                                .build()
                        : key,
                committed,
                place.epoch(),
                place.createdMillis(),
                row.number(),
                new PolicyTable.Version(row.number(), row.bytes()));
    }

    private static SharingRow readIfLive(Sql sql, Sql.Columns row, SharingId asked) throws SQLException {
        SharingRow sharing = read(sql, row);
        return sharing.getCreator().isEmpty() || !SharingId.of(sharing).equals(asked)
                ? SharingRow.getDefaultInstance()
                : sharing;
    }

    private static SharingRow read(Sql sql, Sql.Columns row) throws SQLException {
        Stored<SharingRow> stored = SHARINGS.read(sql, row);
        SharingRow own = stored.row();
        SharingRow.Builder sharing = KeyTable.read(sql, row)
                .setClient(own.getClient())
                .setId(own.getId())
                .setName(own.getName())
                .setDescription(own.getDescription())
                .setLockReason(own.getLockReason())
                .setLockEpoch(own.getLockEpoch())
                .setReplaced(own.getReplaced());
        if (!stored.authentic()
                || !sharing.getCreator().equals(own.getCreator())
                || !sharing.getKeyId().equals(own.getKeyId())) {
            sharing.setLockReason(TAMPERED).setTampered(true);
        }
        return sharing.build();
    }
}
