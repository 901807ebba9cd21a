package dev.halfkey.server.internal.store;

import dev.halfkey.Hash;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.proto.server.ClientRow;
import dev.halfkey.proto.server.PeerRow;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.shaded.protobuf.ByteString;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Whom the server knows: clients, their invitations, and peer servers. */
public final class ClientTable {
    /** An invitation that has not expired. */
    public record Invited(String client, boolean used) {}

    static final String COLUMNS = "c.name, c.pin, c.revoked, c.enrolled_at";
    private static final String SELECT = "SELECT " + COLUMNS + " FROM clients c";

    private ClientTable() {}

    /** Finds a client by name. */
    public static Optional<ClientRow> find(Sql sql, String name) {
        return sql.one(SELECT + " WHERE name = ?", ClientTable::read, name);
    }

    /** Finds a client by its TLS key. */
    public static Optional<ClientRow> find(Sql sql, Pin pin) {
        return sql.one(SELECT + " WHERE pin = ?", ClientTable::read, pin.bytes());
    }

    /** Lists the clients by name. */
    public static List<ClientRow> all(Sql sql) {
        return sql.list(SELECT + " ORDER BY name", ClientTable::read);
    }

    /** Returns how many keys a client has created, deleted ones included, without reading them. */
    public static long keyCount(Sql sql, String client) {
        return sql.one("SELECT total FROM key_counts WHERE creator = ?", Sql.Columns::number, client)
                .orElse(0L);
    }

    /** Adds or replaces a client. */
    public static void put(Sql sql, ClientRow client) {
        sql.update(
                "INSERT INTO clients VALUES (?, ?, ?, ?) ON CONFLICT (name) DO UPDATE"
                        + " SET pin = excluded.pin, revoked = excluded.revoked, enrolled_at = excluded.enrolled_at",
                client.getName(),
                client.getPin(),
                client.getRevoked(),
                client.getEnrolledMillis());
    }

    /** Stores the hash of a token's secret, so that a copy of the database enrols nobody. */
    public static void invite(Sql sql, String client, ByteString secret, long lifeMillis) {
        sql.update(
                "INSERT INTO invitations (secret_hash, client, created_at, expires_at, used)"
                        + " VALUES (?, ?, $now, $now + ?, FALSE)",
                hash(secret),
                client,
                lifeMillis);
    }

    /** Finds the invitation that a secret belongs to. */
    public static Optional<Invited> invitation(Sql sql, ByteString secret) {
        return sql.one(
                "SELECT client, used FROM invitations WHERE secret_hash = ? AND expires_at > $now",
                row -> new Invited(row.text(), row.flag()),
                hash(secret));
    }

    /** Spends an invitation, and cancels the client's others. */
    public static void spend(Sql sql, String client, ByteString secret) {
        sql.update("DELETE FROM invitations WHERE client = ? AND secret_hash <> ?", client, hash(secret));
        sql.update("UPDATE invitations SET used = TRUE WHERE secret_hash = ?", hash(secret));
    }

    /** Cancels a client's invitations, and tells whether it had any. */
    public static boolean cancelInvitations(Sql sql, String client) {
        return sql.update("DELETE FROM invitations WHERE client = ?", client) > 0;
    }

    /** Lists the peers by name. */
    public static List<PeerRow> peers(Sql sql) {
        return sql.list(
                "SELECT name, pin FROM peers ORDER BY name",
                row -> PeerRow.newBuilder()
                        .setName(row.text())
                        .setPin(row.bytes())
                        .build());
    }

    /** Adds or replaces a peer. */
    public static void putPeer(Sql sql, String name, ByteString pin) {
        sql.update("INSERT INTO peers VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET pin = excluded.pin", name, pin);
    }

    /** Removes a peer, and tells whether there was one. */
    public static boolean removePeer(Sql sql, String name) {
        return sql.update("DELETE FROM peers WHERE name = ?", name) > 0;
    }

    static ClientRow read(Sql.Columns row) throws SQLException {
        return ClientRow.newBuilder()
                .setName(row.text())
                .setPin(row.bytes())
                .setRevoked(row.flag())
                .setEnrolledMillis(row.number())
                .build();
    }

    private static ByteString hash(ByteString secret) {
        return ByteString.copyFrom(Hash.SHA256.newDigest().digest(secret.toByteArray()));
    }
}
