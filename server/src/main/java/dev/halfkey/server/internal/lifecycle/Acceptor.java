package dev.halfkey.server.internal.lifecycle;

import dev.halfkey.internal.codec.Wire;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.Decode;
import dev.halfkey.proto.server.GrantRow;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.AcceptGrant;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.proto.wire.FetchGrant;
import dev.halfkey.proto.wire.GrantOffer;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.lockout.KeyRestrictions;
import dev.halfkey.server.internal.runtime.AuditSubject;
import dev.halfkey.server.internal.runtime.Caller;
import dev.halfkey.server.internal.runtime.Caller.Target;
import dev.halfkey.server.internal.runtime.GrantChecks;
import dev.halfkey.server.internal.runtime.Refusal;
import dev.halfkey.server.internal.runtime.ShareCache;
import dev.halfkey.server.internal.runtime.SharingAccess;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.Grants;
import dev.halfkey.server.internal.store.KeyId;
import dev.halfkey.server.internal.store.PlanApprovalTable;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.internal.store.Store;
import java.util.Optional;

/** Hands a waiting grant to its user, and makes it usable once the user has stored it. Both can be repeated. */
public final class Acceptor {
    private final Store store;
    private final ShareCache shares;
    private final GrantChecks checks;

    /** Serves all connections of a node. */
    public Acceptor(Store store, ShareCache shares, GrantChecks checks) {
        this.store = store;
        this.shares = shares;
        this.checks = checks;
    }

    /** Returns what the owner left for the caller. A key that was not granted looks like one that does not exist. */
    public GrantOffer fetch(Caller caller, FetchGrant request) throws Abort {
        String owner = Wire.checkName("client", request.getOwner());
        String key = Wire.checkName("key", request.getKey());
        GrantRow grant = store.database().snapshot(sql -> {
            caller.authorize(sql);
            SharingRow sharing = SharingTable.owned(sql, owner, key).stream()
                    .flatMap(any -> SharingTable.of(sql, KeyId.of(any)).stream())
                    .filter(own -> own.getClient().equals(caller.name())
                            && waiting(sql, own).isPresent())
                    .findAny()
                    .orElseThrow(() -> new Refusal(
                            Code.NO_SUCH_KEY,
                            "No grant of " + owner + "/" + key + " is waiting for " + caller.name() + ". Check the"
                                    + " names. For a share that was lost, the owner must take the grant away and make"
                                    + " a new one."));
            GrantRow found = waiting(sql, sharing).orElseThrow();
            check(sql, caller, sharing, found, request.getName());
            return found;
        });
        return Decode.message(GrantOffer.parser(), grant.getOffer());
    }

    /** Records that the caller holds its share. It signs after the refresh that follows. */
    public void accept(Target target, AcceptGrant request, AuditSubject subject) {
        KeyId key = store.database().write(SharingTable.exclusiveScope(store.database(), target.sharing()), sql -> {
            SharingRow sharing = SharingAccess.require(sql, target).key();
            waiting(sql, sharing).ifPresent(grant -> {
                check(sql, target.caller(), sharing, grant, request.getName());
                Grants.accept(sql, store.vault(), sharing, grant, request.getName());
                PlanApprovalTable.spend(sql, Grants.approvalId(sharing, sharing.getClient()));
                AuditTable.add(sql, subject.row(sharing), AuditTable.DONE, "as " + request.getName());
            });
            return KeyId.of(sharing);
        });
        shares.forget(key);
    }

    private static Optional<GrantRow> waiting(Sql sql, SharingRow sharing) {
        return Grants.find(sql, sharing).filter(grant -> !grant.getOffer().isEmpty());
    }

    private void check(Sql sql, Caller caller, SharingRow sharing, GrantRow grant, String name) {
        checks.requireAllowed();
        GrantChecks.require(sql, sharing, Grants.State.WAITING);
        KeyRestrictions.requireEnabled(sharing);
        if (!grant.getUserPin().equals(caller.pin().bytes())) {
            throw new Refusal(
                    Code.REFUSED,
                    "The grant of " + Grants.fullName(sharing) + " was made before " + caller.name()
                            + " enrolled again. Give the owner a new identity, and ask for a new grant.");
        }
        if (SharingTable.named(sql, caller.name(), Wire.checkName("key", name)).isPresent()) {
            throw new Refusal(
                    Code.NAME_TAKEN,
                    "The client " + caller.name() + " has a key named " + name + " already. Accept the grant under"
                            + " another name.");
        }
    }
}
