package dev.halfkey.server.internal.lifecycle;

import dev.halfkey.internal.Plans;
import dev.halfkey.internal.algorithm.Ed25519Algorithm;
import dev.halfkey.internal.cometbft.Watermarks;
import dev.halfkey.internal.plan.Plan;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.ServerShare;
import dev.halfkey.internal.recovery.RecoveryPublicKey;
import dev.halfkey.internal.reshare.Resharing;
import dev.halfkey.internal.reshare.Resharing.ServerResult;
import dev.halfkey.proto.server.KeyControls;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.proto.wire.KeyRef;
import dev.halfkey.proto.wire.Reshare;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.lockout.KeyRestrictions;
import dev.halfkey.server.internal.runtime.AuditSubject;
import dev.halfkey.server.internal.runtime.Caller;
import dev.halfkey.server.internal.runtime.Caller.Target;
import dev.halfkey.server.internal.runtime.PlannedKey;
import dev.halfkey.server.internal.runtime.Refusal;
import dev.halfkey.server.internal.runtime.Reply;
import dev.halfkey.server.internal.runtime.RoundResult;
import dev.halfkey.server.internal.runtime.ServerRun;
import dev.halfkey.server.internal.runtime.ShareCache;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.KeyTable;
import dev.halfkey.server.internal.store.KeyWatermarks;
import dev.halfkey.server.internal.store.PolicyTable;
import dev.halfkey.server.internal.store.RecoveryKeyTable;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.internal.store.SharingTable.Status;
import dev.halfkey.server.internal.store.Store;
import java.util.Optional;

/** Starts resharings. Each ends with a pending share in a new sharing, unless this server leaves the key. */
public final class Resharer {
    private final Store store;
    private final ShareCache shares;
    private final ReshareConditions conditions;
    private final int keysPerClient;
    private final boolean hasApplicationPolicy;

    private record Start(PlannedKey key, Optional<ServerShare> parent, boolean restricts) {}

    /** Serves all connections of a node. */
    public Resharer(
            Store store,
            ShareCache shares,
            KeyRestrictions restrictions,
            int keysPerClient,
            boolean hasApplicationPolicy) {
        this.store = store;
        this.shares = shares;
        this.conditions = new ReshareConditions(store, restrictions);
        this.keysPerClient = keysPerClient;
        this.hasApplicationPolicy = hasApplicationPolicy;
    }

    /** Checks a plan, and starts on it. */
    public ServerRun<?> start(Caller caller, Reshare request) {
        Plan plan = Plans.decode(Caller.detached(request.getPlan()));
        AuditSubject subject = subject("reshare", caller, plan);
        return subject.attempt(() -> {
            Target child = caller.target(plan.child().id(), plan.generation(request.getGenerationId()));
            Start start = store.database().snapshot(sql -> begin(sql, plan, child));
            PlannedKey key = start.key();
            if (!key.isKnown()) {
                ClientQuotas.checkCreation(store.database(), caller.name(), keysPerClient);
            }
            // The new parties have their shares before the run's last message, which the client need not send.
            Watermarks watermarks = key.deals()
                    ? store.database().write(scope(key), sql -> recordDealing(sql, subject, key))
                    : Watermarks.NONE;
            Round<ServerResult> first = Resharing.onServer(
                    plan,
                    shares.context(plan.child(), child.generation()),
                    start.parent().orElse(null),
                    start.restricts(),
                    watermarks);
            return new Run(child, key, subject, first);
        });
    }

    private Start begin(Sql sql, Plan plan, Target child) {
        PlannedKey key = conditions.check(sql, plan, child);
        key.requireRunnable(sql.now());
        boolean restricts = key.deals()
                && (hasApplicationPolicy
                        || key.child().getControls().hasPerHour()
                        || !PolicyTable.read(sql).row().getText().isEmpty());
        return new Start(key, key.openParent(sql, store.vault()), restricts);
    }

    /**
     * Returns the watermarks to pass on, and stops the key's present generations from signing votes past them. Even a
     * dealer that has signed no vote must stop, since it may be the only dealer among the signers of the next.
     */
    private Watermarks recordDealing(Sql sql, AuditSubject subject, PlannedKey before) {
        record(sql, subject, before, "dealing");
        if (before.plan().parent().algorithm() != Ed25519Algorithm.INSTANCE) {
            return Watermarks.NONE;
        }
        PlannedKey key =
                PlannedKey.read(sql, store, before.plan(), before.child().getClient());
        KeyControls controls = KeyWatermarks.raise(
                key.child().getControls(),
                Watermarks.NONE.withDealtGeneration(key.own().newest()));
        KeyTable.setControls(sql, key.id(), controls);
        return KeyWatermarks.of(controls);
    }

    static AuditSubject subject(String action, Caller caller, Plan plan) {
        return AuditSubject.of(action, caller.name(), caller.source())
                .withKeyName(plan.name())
                .withSharing(new SharingId(caller.name(), plan.parent().id()));
    }

    static Scope scope(PlannedKey key) {
        return Scope.of(key.child().getClient()).and(key.id().scope());
    }

    private static void record(Sql sql, AuditSubject subject, PlannedKey key, String what) {
        AuditTable.add(
                sql,
                subject.row(key.child()),
                AuditTable.DONE,
                what + ", plan " + key.plan().fingerprint());
    }

    /** Returns a number that rises whenever the key or one of the client's sharings is locked. */
    private static int epoch(PlannedKey key) {
        return key.child().getControls().getEpoch()
                + key.own().rows().stream().mapToInt(SharingRow::getLockEpoch).sum();
    }

    private final class Run extends ServerRun<ServerResult> {
        private final PlannedKey before;

        Run(Target child, PlannedKey before, AuditSubject subject, Round<ServerResult> first) {
            super(child, before.id(), subject, first);
            this.before = before;
        }

        @Override
        public Status check(Sql sql) {
            return conditions.restrictions().requireUsable(sql, target());
        }

        @Override
        protected RoundResult finish(ServerResult result, Response.Builder response) {
            return new RoundResult(new RoundResult.Write(scope(before), sql -> prepare(sql, result)), () -> {
                if (before.own().state().pending().isPresent()) {
                    store.database().scrub();
                }
                return Reply.of(response);
            });
        }

        private void prepare(Sql sql, ServerResult result) {
            Plan plan = before.plan();
            PlannedKey checked = conditions.check(sql, plan, target());
            // A run that began before a lock must not pass for one made after the unlock.
            if (epoch(checked) != epoch(before)) {
                throw new Refusal(Code.ABORTED, "The key was changed during the resharing. Apply the plan again.");
            }
            checked.own().state().pending().ifPresent(abandoned -> abandon(sql, checked, abandoned));
            PlannedKey key = PlannedKey.read(sql, store, plan, target().caller().name());
            result.share().ifPresent(share -> insert(sql, key, share, result));
        }

        private void abandon(Sql sql, PlannedKey key, KeyRef pending) {
            SharingId id = new SharingId(target().caller().name(), pending.getKeyId());
            GenerationTable.abandon(sql, id, pending.getGeneration());
            GenerationTable.erase(sql, id, pending.getGeneration());
            if (GenerationTable.of(sql, id).isEmpty()) {
                SharingTable.remove(sql, id);
            }
            record(sql, subject(), key, GenerationChanges.describe(pending.getGeneration()) + " abandoned");
        }

        private void insert(Sql sql, PlannedKey key, ServerShare share, ServerResult result) {
            SharingRow child = key.child().toBuilder().clearDeleted().build();
            if (!key.isKnown()) {
                KeyTable.insert(sql, child);
            } else {
                if (key.child().getDeleted()) {
                    KeyTable.setOwner(sql, key.id(), child.getOwner(), child.getKeyName());
                    KeyTable.setDeleted(sql, key.id(), false);
                }
                SharingTable.insert(sql, child);
            }
            ShareCreator.storePending(sql, store, child, target().generation(), share);
            if (!key.plan().recoveryKey().isEmpty()) {
                RecoveryPublicKey recoveryKey = new RecoveryPublicKey(key.plan().recoveryKey());
                RecoveryKeyTable.set(sql, target().sharing(), recoveryKey.bytes(), sql.now());
            }
            // Rules hold for each server alone, so a newcomer without them would be a way round a dealer's.
            boolean waits = result.restricted()
                    && (key.own().committed().isEmpty()
                            || !key.plan().parent().roster().parties().contains(key.self()));
            KeyControls controls = KeyWatermarks.raise(child.getControls(), result.watermarks());
            KeyTable.setControls(
                    sql,
                    key.id(),
                    waits ? controls.toBuilder().setDisabled(true).build() : controls);
            record(
                    sql,
                    subject(),
                    key,
                    GenerationChanges.describe(target().generation())
                            + (waits ? ", disabled because a dealer has a policy or a limit" : ""));
        }
    }
}
