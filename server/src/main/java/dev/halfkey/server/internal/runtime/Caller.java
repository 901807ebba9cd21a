package dev.halfkey.server.internal.runtime;

import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.proto.server.ClientRow;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.proto.wire.Generation;
import dev.halfkey.proto.wire.KeyRef;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.store.ClientTable;
import dev.halfkey.server.internal.store.RowTag;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.shaded.protobuf.ByteString;

/**
 * The client behind a connection, and the TLS key that it proved. Each transaction checks that the two still match.
 *
 * @param source the IP address of the connection's other end
 */
public record Caller(String name, Pin pin, String source) {
    /** A generation of one of a caller's own sharings. */
    public record Target(Caller caller, SharingId sharing, Generation generation) {}

    /** Returns the answer to a peer whose TLS key belongs to no client. */
    public static Refusal notEnrolled() {
        return new Refusal(
                Code.REFUSED, "This client is not enrolled with the server. Ask its operator for a new token.");
    }

    /** Refuses a client that has been revoked, or enrolled again with another TLS key, and frees its connection. */
    public void authorize(ClientRow row) {
        if (!row.getName().equals(name) || !row.getPin().equals(pin.bytes())) {
            throw notEnrolled().last();
        }
        if (row.getTampered()) {
            throw new Refusal(
                            Code.REFUSED,
                            RowTag.describeChange("the client " + name) + " Ask the server's operator for a new token.")
                    .last();
        }
        if (row.getRevoked()) {
            throw new Refusal(
                            Code.REFUSED,
                            "The client " + name + " is revoked. Ask the server's operator for a new token.")
                    .last();
        }
    }

    /** Does the same with the row that the database has. */
    public void authorize(Sql sql) {
        authorize(ClientTable.find(sql, name).orElseThrow(Caller::notEnrolled));
    }

    /** Checks a reference from the wire. */
    public Target target(KeyRef key) {
        return target(key.getKeyId(), key.getGeneration());
    }

    /** Checks a reference, and rebuilds it so that an unknown field cannot make equal generations differ. */
    public Target target(ByteString keyId, Generation generation) {
        if (keyId.size() != KeyInfo.ID_BYTES
                || generation.getId().size() != KeyInfo.ID_BYTES
                || generation.getNumber() < 1) {
            throw Refusal.bad("A key id and a generation id have 16 bytes each, and generations count from 1.");
        }
        Generation plain = Generation.newBuilder()
                .setNumber(generation.getNumber())
                .setId(detached(generation.getId()))
                .build();
        return new Target(this, new SharingId(name, detached(keyId)), plain);
    }

    /** A parsed field shares its frame's memory, and would keep all of it alive. */
    public static ByteString detached(ByteString field) {
        return ByteString.copyFrom(field.toByteArray());
    }
}
