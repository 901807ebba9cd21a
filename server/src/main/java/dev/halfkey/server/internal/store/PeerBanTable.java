package dev.halfkey.server.internal.store;

import dev.halfkey.internal.identity.Pin;
import dev.halfkey.proto.server.PeerBanRow;
import dev.halfkey.proto.server.PeerRow;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.store.TaggedTable.Stored;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/** The other servers that have failed a check here. A lifted ban keeps its row, so that no restore revives it. */
public final class PeerBanTable {
    private static final String TAMPERED = "ROW_CHANGED";

    static final TaggedTable<PeerBanRow> BANS = new TaggedTable<>(
            TaggedTable.Sum.CLIENTS,
            "peer_bans",
            List.of("pin"),
            "pin, reason, banned_at",
            row -> PeerBanRow.newBuilder()
                    .setPin(row.bytes())
                    .setReason(row.text())
                    .setBannedMillis(row.number())
                    .build(),
            row -> List.of(row.getPin()),
            row -> RowTag.of("peer_bans", row.getPin(), row.getReason(), row.getBannedMillis()),
            row -> "the ban of " + HexFormat.of().formatHex(row.getPin().toByteArray()));

    private PeerBanTable() {}

    /** Finds a server's last ban, which may have been lifted. A row that was changed reads as in force. */
    public static Optional<PeerBanRow> find(Sql sql, Pin peer) {
        return BANS.find(sql, peer.bytes()).stream().map(PeerBanTable::read).findAny();
    }

    /** Tells whether a ban has not been lifted. */
    public static boolean isInForce(PeerBanRow ban) {
        return !ban.getReason().isEmpty();
    }

    /** Lists every row, oldest first. */
    public static List<PeerBanRow> all(Sql sql) {
        return BANS.list(sql, "ORDER BY banned_at").stream()
                .map(PeerBanTable::read)
                .filter(ban -> ban.getPin().size() == Pin.LENGTH)
                .toList();
    }

    /** Bans a server. Each of its bans has a later time than the last, whatever the clock does. */
    public static void ban(Sql sql, Pin peer, String reason) {
        long last = find(sql, peer).map(PeerBanRow::getBannedMillis).orElse(0L);
        put(
                sql,
                PeerBanRow.newBuilder()
                        .setPin(peer.bytes())
                        .setReason(reason)
                        .setBannedMillis(Math.max(sql.now(), last + 1))
                        .build());
    }

    /** Lifts a ban. */
    public static void lift(Sql sql, PeerBanRow ban) {
        put(sql, ban.toBuilder().clearReason().build());
    }

    /** Takes a row from a backup, if it is about a later ban than this store knows of. */
    public static void merge(Sql sql, PeerBanRow saved) {
        Optional<PeerBanRow> live = find(sql, new Pin(saved.getPin()));
        if (live.isEmpty() || (!isInForce(live.get()) && live.get().getBannedMillis() < saved.getBannedMillis())) {
            put(sql, saved);
        }
    }

    /** Returns the operator's name for a server, or its pin if it has none. */
    public static String nameOf(Sql sql, ByteString pin) {
        return ClientTable.authenticPeers(sql).stream()
                .filter(peer -> peer.getPin().equals(pin))
                .map(PeerRow::getName)
                .findFirst()
                .orElseGet(() -> new Pin(pin).toString());
    }

    /** Leaves the server banned, until the operator has looked at it. */
    static void disarm(Sql sql, Stored<PeerBanRow> changed) {
        put(sql, read(changed));
    }

    private static PeerBanRow read(Stored<PeerBanRow> stored) {
        return stored.authentic()
                ? stored.row()
                : stored.row().toBuilder().setReason(TAMPERED).build();
    }

    private static void put(Sql sql, PeerBanRow ban) {
        BANS.put(
                sql,
                ban,
                tag -> sql.update(
                        "INSERT INTO peer_bans VALUES (?, ?, ?, ?) ON CONFLICT (pin) DO UPDATE"
                                + " SET reason = excluded.reason, banned_at = excluded.banned_at, tag = excluded.tag",
                        ban.getPin(),
                        ban.getReason(),
                        ban.getBannedMillis(),
                        tag));
    }
}
