package dev.halfkey.server.internal.lifecycle;

import dev.halfkey.internal.Plans;
import dev.halfkey.internal.identity.Replacements;
import dev.halfkey.internal.lifecycle.Generations;
import dev.halfkey.internal.lifecycle.Sharings;
import dev.halfkey.internal.plan.Plan;
import dev.halfkey.internal.reshare.Handover;
import dev.halfkey.proto.server.GenerationRow;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.proto.wire.Generation;
import dev.halfkey.proto.wire.RetireParent;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.lockout.KeyRestrictions;
import dev.halfkey.server.internal.runtime.AuditSubject;
import dev.halfkey.server.internal.runtime.Caller;
import dev.halfkey.server.internal.runtime.PlannedKey;
import dev.halfkey.server.internal.runtime.Refusal;
import dev.halfkey.server.internal.runtime.ShareCache;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.Grants;
import dev.halfkey.server.internal.store.PlanApprovalTable;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.internal.store.Store;
import java.util.List;

/** Erases the shares that a resharing has replaced, on proof that every new party has committed it. */
public record ParentRetirer(Store store, ShareCache shares) {
    /** Serves one request, which can be repeated. It needs no approval, and no part in the run. */
    public void retire(Caller caller, RetireParent request) {
        Plan plan = Plans.decode(Caller.detached(request.getPlan()));
        AuditSubject subject = Resharer.subject("retire", caller, plan);
        subject.attempt(() -> {
            PlannedKey found = store.database().snapshot(sql -> read(sql, caller, plan));
            Replacements replacements = store.database().read(store::replacements);
            if (keepsChild(found)) {
                Handover.checkAsNewParty(plan, replacements, request.getEvidence(), request.getCommitted());
            } else {
                Handover.check(plan, replacements, request.getEvidence(), request.getCommitted());
            }
            if (store.database().write(Resharer.scope(found), sql -> erase(sql, read(sql, caller, plan), subject))) {
                shares.forget(found.id());
                store.database().scrub();
            }
            return true;
        });
    }

    /** Tells whether the server has committed the plan's new sharing, and would erase nothing of it. */
    private static boolean keepsChild(PlannedKey key) {
        List<Generation> child = key.own().state().of(key.plan().child().id()).committed();
        return !child.isEmpty()
                && child.stream()
                        .allMatch(held -> held.getNumber() >= key.plan().number());
    }

    private PlannedKey read(Sql sql, Caller caller, Plan plan) {
        caller.authorize(sql);
        return PlannedKey.read(sql, store, plan, caller.name());
    }

    /** Tells whether there was anything to erase. */
    private static boolean erase(Sql sql, PlannedKey key, AuditSubject subject) {
        Plan plan = key.plan();
        Sharings before = key.own().state();
        Sharings after = before.retireBelow(plan.number());
        List<SharingRow> changed = key.own().rows().stream()
                .filter(row -> !before.of(row.getId()).equals(after.of(row.getId())))
                .toList();
        if (changed.isEmpty()) {
            return false;
        }
        // The signatures count only if this server knows their keys as the key's: its own, or an unretired roster's.
        if (!key.receives() && before.of(plan.parent().id()).committed().isEmpty()) {
            throw new Refusal(
                    Code.REFUSED,
                    "The server holds other shares of " + plan.name() + " than the plan's parent, so it cannot check"
                            + " the resharing. It keeps them.");
        }
        // An operator disables a key to freeze it, perhaps because its client was stolen.
        KeyRestrictions.requireEnabled(key.child());
        RecoveryRules.checkRetireParent(sql, SharingId.of(key.child()));
        changed.forEach(row -> keepOnly(sql, SharingId.of(row), after.of(row.getId())));
        endGrants(sql, key, after);
        boolean leaves = SharingTable.deleteIfRetired(sql, key.id());
        PlanApprovalTable.spend(sql, SharingId.of(key.child()));
        AuditTable.add(
                sql,
                subject.row(key.child()),
                AuditTable.DONE,
                (leaves ? "every generation" : "generations before " + plan.number()) + ", plan " + plan.fingerprint());
        return true;
    }

    /** A server that leaves has committed nothing new, so nothing has marked its users' sharings as replaced yet. */
    private static void endGrants(Sql sql, PlannedKey key, Sharings kept) {
        boolean leaves = kept.byId().values().stream()
                .allMatch(sharing -> sharing.committed().isEmpty());
        for (SharingRow row : SharingTable.of(sql, key.id())) {
            if (!Grants.isOwners(row) && (leaves || row.getReplaced())) {
                SharingTable.markReplaced(sql, SharingId.of(row));
                Grants.end(sql, row);
            }
        }
    }

    private static void keepOnly(Sql sql, SharingId id, Generations kept) {
        for (GenerationRow row : GenerationTable.of(sql, id)) {
            if (!kept.holds(row.getGeneration())) {
                GenerationTable.erase(sql, id, row.getGeneration());
            }
        }
        if (kept.committed().isEmpty()) {
            SharingTable.markReplaced(sql, id);
        }
    }
}
