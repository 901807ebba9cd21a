package dev.halfkey.server.internal.runtime;

import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.identity.Replacements;
import dev.halfkey.internal.plan.Plan;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.internal.protocol.Roster;
import dev.halfkey.internal.protocol.ServerShare;
import dev.halfkey.internal.reshare.ParentValues;
import dev.halfkey.proto.server.GenerationRow;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.proto.wire.KeyDescription;
import dev.halfkey.proto.wire.KeyRef;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.Grants;
import dev.halfkey.server.internal.store.KeyId;
import dev.halfkey.server.internal.store.RowTag;
import dev.halfkey.server.internal.store.ShareSealer;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.internal.store.Store;
import java.time.Instant;
import java.util.Optional;

/**
 * A plan beside this server's own records of its key. Approving the plan and running it make the same checks, each of
 * which throws a {@link Refusal}.
 *
 * @param child the row that the new sharing would have. Its key's fields are the server's own, if it has any.
 * @param isKnown whether the key has a row here, even a deleted one
 */
public record PlannedKey(Plan plan, Pin self, SharingRow child, boolean isKnown, ClientSharings own) {
    /** Finds a plan's key among a client's, and refuses a plan that contradicts what the server holds. */
    public static PlannedKey read(Sql sql, Store store, Plan plan, String client) {
        Optional<SharingRow> known = SharingTable.find(
                        sql, new SharingId(client, plan.parent().id()))
                .or(() -> SharingTable.of(sql, new KeyId(client, plan.keyId())).stream()
                        .findAny())
                .or(() -> SharingTable.named(sql, client, plan.name())
                        .filter(named -> named.getKeyId().equals(plan.keyId())));
        SharingRow key = known.orElseGet(() -> SharingRow.newBuilder()
                .setCreator(client)
                .setKeyId(plan.keyId())
                .setPublicKey(plan.parentRecord().getPublicKey())
                .setImported(plan.imported())
                .setCreatedMillis(sql.now())
                .setDeleted(true)
                .build());
        ClientSharings own = ClientSharings.read(sql, KeyId.of(key), client);
        SharingRow.Builder child = key.toBuilder()
                .setClient(client)
                .setId(plan.child().id())
                .setName(plan.name())
                .setDescription(plan.child().describe().toByteString())
                .clearLockReason()
                .clearLockEpoch()
                .clearReplaced();
        if (key.getDeleted()) {
            child.setOwner(client).setKeyName(plan.name());
        }
        PlannedKey planned = new PlannedKey(plan, store.identity().pin(), child.build(), known.isPresent(), own);
        planned.compare(store.replacements(sql));
        return planned;
    }

    /** Returns the key's id on this server. */
    public KeyId id() {
        return KeyId.of(child);
    }

    /** Tells whether this server is one of the plan's dealers. */
    public boolean deals() {
        return plan.requesterAt(self).isPresent();
    }

    /** Tells whether this server is on the new roster. */
    public boolean receives() {
        Roster roster = plan.child().roster();
        return roster.servers().contains(roster.parties().indexOf(self));
    }

    /** Returns the parent generation under its true id, if it is committed here. */
    public Optional<KeyRef> parent() {
        return own.committed().stream().filter(plan::isParent).findAny();
    }

    /** Unseals this server's share of the parent, and checks the plan's public values against it. */
    public Optional<ServerShare> openParent(Sql sql, ShareSealer vault) {
        return parent().map(ref -> {
            SharingRow sharing = own.row(ref.getKeyId()).orElseThrow();
            GenerationRow row = GenerationTable.find(sql, SharingId.of(sharing), ref.getGeneration())
                    .orElseThrow();
            ServerShare share = ShareCache.decode(sharing, ShareCache.info(sharing), vault.open(sharing, row));
            requireSame(ParentValues.of(share).equals(plan.parentRecord()), "chain code or public shares");
            return share;
        });
    }

    /** Refuses a plan that is over, or whose dealer lacks the share to deal. */
    public void requireRunnable(long nowMillis) {
        if (plan.isExpired(nowMillis)) {
            throw new Refusal(
                    Code.REFUSED,
                    "The plan expired at " + Instant.ofEpochMilli(plan.expiresMillis()) + ". Make a new one.");
        }
        if (deals() && parent().isEmpty()) {
            throw new Refusal(
                    Code.STALE,
                    "The server does not hold generation "
                            + plan.parentGeneration().getNumber() + " of " + plan.name()
                            + ", from which the plan would deal. Unless it has been carried out, make a new plan.");
        }
    }

    private void compare(Replacements replacements) {
        if (SharingTable.isTampered(child)) {
            throw new Refusal(Code.REFUSED, RowTag.describeChange("the key " + plan.name()) + " " + RowTag.WAY_OUT);
        }
        if (!Grants.isOwners(child)) {
            throw new Refusal(
                    Code.REFUSED,
                    "Only the owner of the key " + plan.name() + " can reshare it. Ask the client " + child.getOwner()
                            + ".");
        }
        requireSame(child.getKeyId().equals(plan.keyId()), "id");
        requireSame(child.getPublicKey().equals(plan.parentRecord().getPublicKey()), "public key");
        own.row(plan.parent().id()).ifPresent(parent -> {
            requireSame(child.getDeleted() || parent.getName().equals(plan.name()), "name");
            requireSame(
                    current(ShareCache.info(parent), replacements).equals(current(plan.parent(), replacements)),
                    "scheme or parties");
        });
    }

    private static KeyDescription current(KeyInfo sharing, Replacements replacements) {
        return sharing.describe().toBuilder()
                .setRoster(sharing.roster().replaced(replacements).encode())
                .build();
    }

    private void requireSame(boolean same, String what) {
        if (!same) {
            throw new Refusal(
                    Code.REFUSED,
                    "The plan and the server's records disagree on the " + what + " of " + plan.name()
                            + ". Make a new plan.");
        }
    }
}
