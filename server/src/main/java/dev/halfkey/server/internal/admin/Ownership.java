package dev.halfkey.server.internal.admin;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.internal.codec.Wire;
import dev.halfkey.internal.cometbft.Watermarks;
import dev.halfkey.internal.grant.GrantTerms;
import dev.halfkey.proto.server.ClientRow;
import dev.halfkey.proto.server.GrantRow;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.runtime.ClientSharings;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.ClientTable;
import dev.halfkey.server.internal.store.DeletionDelayTable;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.Grants;
import dev.halfkey.server.internal.store.KeyId;
import dev.halfkey.server.internal.store.KeyTable;
import dev.halfkey.server.internal.store.KeyWatermarks;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.internal.store.Store;
import dev.halfkey.shaded.protobuf.ByteString;
import java.time.Duration;

/** An operator's say over who owns a key and when it can be deleted. Each change is one transaction. */
public record Ownership(Store store) {
    /** Makes a user the owner. The former owner becomes a user, and grants that nobody has accepted end. */
    public void setOwner(String client, String name, String user) {
        Wire.checkName("client", user);
        store.database().change(Scope.ALL, sql -> {
            SharingRow key = Control.find(sql, client, name);
            checkNewOwner(sql, key, user);
            if (key.getOwner().equals(user)) {
                return;
            }
            changeOwner(sql, key, user);
            AuditTable.add(
                    sql,
                    AuditTable.byOperator(AuditTable.about("owner", key)),
                    AuditTable.DONE,
                    "from " + key.getOwner() + " to " + user);
        });
        store.database().scrub();
    }

    /** Sets or removes a key's waiting period on deletion, and cancels a deletion that was asked for. */
    public void delayDeletion(String client, String name, Duration delay) {
        if (delay.isNegative()
                || delay.compareTo(DeletionDelayTable.LONGEST) > 0
                || (!delay.isZero() && delay.toMillis() == 0)) {
            throw Control.bad("A waiting period must be between 1 ms and the limit of 365 days, or zero for none.");
        }
        store.database().change(Scope.ALL, sql -> {
            SharingRow key = Control.find(sql, client, name);
            DeletionDelayTable.put(sql, KeyId.of(key), delay.toMillis());
            AuditTable.add(
                    sql,
                    AuditTable.byOperator(AuditTable.about("delay-delete", key)),
                    AuditTable.DONE,
                    delay.isZero() ? "none" : delay.toString());
        });
    }

    /**
     * The grants that were in force pass to the new owner. Those that were suspended wait for its confirmation, and so
     * do those of a revoked owner, which a thief may have made.
     */
    private static void changeOwner(Sql sql, SharingRow key, String owner) {
        ByteString ownerPin = Grants.pinOf(sql, owner);
        boolean revoked = isRevoked(sql, key.getOwner());
        for (SharingRow sharing : SharingTable.of(sql, KeyId.of(key))) {
            GrantRow.Builder grant = Grants.find(sql, sharing).orElse(GrantRow.getDefaultInstance()).toBuilder();
            if (Grants.isOwners(sharing)) {
                grant.setUserPin(Grants.pinOf(sql, sharing.getClient()));
            }
            if (!grant.getOffer().isEmpty()) {
                // The sealed share opens only under the former owner's name.
                Grants.end(sql, sharing);
            } else if (Grants.state(sql, sharing) == Grants.State.ACTIVE
                    && (!revoked
                            || Grants.isOwners(sharing)
                            || sharing.getClient().equals(owner))) {
                Grants.put(sql, sharing, grant.setOwnerPin(ownerPin));
            }
        }
        keepVotesPaused(sql, key, owner);
        KeyTable.setOwner(sql, KeyId.of(key), owner, key.getKeyName());
    }

    /** Whether a resharing has paused a validator is recorded by the owner's generation, so it must be renumbered. */
    private static void keepVotesPaused(Sql sql, SharingRow key, String owner) {
        KeyId id = KeyId.of(key);
        Watermarks marks = KeyWatermarks.of(key.getControls());
        boolean paused = ClientSharings.read(sql, id, key.getOwner()).newest()
                <= marks.stored().getDealtGeneration();
        Watermarks renumbered = marks.withDealtGeneration(
                paused ? ClientSharings.read(sql, id, owner).newest() : 0);
        KeyTable.setControls(
                sql,
                id,
                key.getControls().toBuilder()
                        .setWatermarks(renumbered.stored().toByteString())
                        .build());
    }

    private static boolean isRevoked(Sql sql, String client) {
        return ClientTable.find(sql, client).filter(ClientRow::getRevoked).isPresent();
    }

    private static void checkNewOwner(Sql sql, SharingRow key, String user) {
        String name = Grants.fullName(key);
        boolean holdsShare = SharingTable.of(sql, KeyId.of(key)).stream()
                .filter(sharing -> sharing.getClient().equals(user) && !sharing.getReplaced())
                .flatMap(sharing -> GenerationTable.of(sql, SharingId.of(sharing)).stream()
                        .filter(row -> SharingTable.isFirst(sharing)
                                || row.getGeneration().getNumber() > GrantTerms.FIRST_GENERATION))
                .anyMatch(row -> row.getPosition() > 0);
        if (!holdsShare) {
            throw new SigningException(
                    ErrorCode.NOT_FOUND,
                    user + " holds no share of " + name + ". Its owner must grant it, and " + user
                            + " must accept it.");
        }
        if (isRevoked(sql, user)) {
            throw Control.bad("The client " + user + " is revoked. Invite it again, or choose another user.");
        }
        if (SharingTable.named(sql, user, key.getKeyName())
                .filter(other -> !KeyId.of(other).equals(KeyId.of(key)))
                .isPresent()) {
            throw new SigningException(
                    ErrorCode.ALREADY_EXISTS,
                    user + " has another key named " + key.getKeyName() + ", so it cannot own " + name
                            + ". Choose another user.");
        }
    }
}
