package dev.halfkey.server.internal.admin;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.internal.Plans;
import dev.halfkey.internal.grant.PlannedGrant;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.internal.plan.Plan;
import dev.halfkey.internal.recovery.RecoveryPlan;
import dev.halfkey.proto.reshare.Requester;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.lockout.KeyRestrictions;
import dev.halfkey.server.internal.runtime.PlannedKey;
import dev.halfkey.server.internal.runtime.Refusal;
import dev.halfkey.server.internal.runtime.SharingAccess;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.ClientTable;
import dev.halfkey.server.internal.store.PlanApprovalTable;
import dev.halfkey.server.internal.store.PlanApprovalTable.PlanApproval;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.Store;
import dev.halfkey.shaded.protobuf.ByteString;
import java.time.Duration;

/** An operator's approval of a plan, without which this server deals no share and replaces no recovery key. */
public record PlanControl(Store store) {
    private static final Duration CLOCK_SLACK = Duration.ofDays(1);

    /** Checks a plan against the server's records, and returns its fields as text. */
    public String describe(String text) {
        if (RecoveryPlan.isIn(text)) {
            return String.join("\n", new RecoveryControl(store).describe(RecoveryPlan.read(text))) + "\n";
        }
        if (PlannedGrant.isIn(text)) {
            return new GrantApproval(store, PlannedGrant.read(text)).describe();
        }
        Plan plan = Plans.read(text);
        return store.database().snapshot(sql -> new PlanText(sql, check(sql, plan)).write());
    }

    /** Makes the same checks, and lets the client that the plan names apply it until it expires. */
    public void approve(String text) {
        if (RecoveryPlan.isIn(text)) {
            new RecoveryControl(store).approve(RecoveryPlan.read(text));
            return;
        }
        if (PlannedGrant.isIn(text)) {
            new GrantApproval(store, PlannedGrant.read(text)).approve();
            return;
        }
        Plan plan = Plans.read(text);
        store.database().change(Scope.ALL, sql -> {
            PlannedKey key = check(sql, plan);
            ByteString clientPin = plan.requesterAt(key.self()).orElseThrow().getPin();
            PlanApprovalTable.put(
                    sql, new PlanApproval(plan.hash(), SharingId.of(key.child()), clientPin, plan.expiresMillis()));
            AuditTable.add(
                    sql,
                    AuditTable.byOperator(AuditTable.about("approve-plan", key.child())),
                    AuditTable.DONE,
                    "plan " + plan.fingerprint() + ", " + PlanText.summary(plan.child()) + ", pin "
                            + new Pin(clientPin));
        });
    }

    static void requireEnrolled(Sql sql, String name, Pin pin) {
        if (ClientTable.find(sql, name)
                .filter(client -> !client.getRevoked() && client.getPin().equals(pin.bytes()))
                .isEmpty()) {
            throw Control.bad("No client " + name + " is enrolled with the TLS key in the plan. It may be revoked, or"
                    + " have enrolled again since. Ask the key's owner for a new plan.");
        }
    }

    private PlannedKey check(Sql sql, Plan plan) {
        Requester requester = plan.requesterAt(store.identity().pin())
                .orElseThrow(() -> Control.bad("This server does not deal in the plan, so it has nothing to approve."
                        + " Check the server's folder."));
        requireEnrolled(sql, requester.getName(), new Pin(requester.getPin()));
        // The client wrote the plan, and must not be able to make an approval last for ever.
        if (plan.expiresMillis() > sql.now() + Plan.LIFE.plus(CLOCK_SLACK).toMillis()) {
            throw Control.bad("The plan lasts over " + Plan.LIFE.toDays() + " days. Check the clock of the key's owner,"
                    + " and ask for a new plan.");
        }
        try {
            PlannedKey key = PlannedKey.read(sql, store, plan, requester.getName());
            key.requireRunnable(sql.now());
            key.openParent(sql, store.vault());
            KeyRestrictions.requireReshareable(sql, key, sharing -> false);
            if (key.receives()) {
                SharingAccess.requirePeers(sql, plan.child().roster(), key.self());
            }
            return key;
        } catch (Refusal refusal) {
            ErrorCode code = switch (refusal.error().getCode()) {
                case LOCKED -> ErrorCode.LOCKED;
                case STALE -> ErrorCode.STALE_SHARE;
                default -> ErrorCode.BAD_INPUT;
            };
            throw new SigningException(code, refusal.error().getDetail());
        }
    }
}
