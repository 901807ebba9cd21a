package dev.halfkey.server.internal.keys;

import dev.halfkey.internal.lifecycle.Conflict;
import dev.halfkey.internal.lifecycle.Generations;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.server.GenerationRow;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.Commit;
import dev.halfkey.proto.wire.FenceAnswer;
import dev.halfkey.proto.wire.Generation;
import dev.halfkey.proto.wire.RetireAnswer;
import dev.halfkey.server.internal.database.Scope;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.keys.Caller.Target;
import dev.halfkey.server.internal.runtime.ShareCache.Loaded;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.KeyTable;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Commit, fence, discard, retire and delete: each stores one transition of {@link Generations}, atomically. */
final class GenerationChanges {
    private record Change(SharingRow key, Generations before, Generations after) {
        boolean isNone() {
            return before.equals(after);
        }
    }

    private final Node node;
    private final Target target;
    private final SharingId id;
    private final Generation generation;
    private final AuditRow.Builder audit;

    GenerationChanges(Node node, Target target, AuditRow.Builder audit) {
        this.node = node;
        this.target = target;
        this.id = target.key();
        this.generation = target.generation();
        this.audit = audit.setKeyId(id.id());
    }

    static String describe(Generation generation) {
        return "generation " + generation.getNumber();
    }

    void commit(Commit commit) throws Abort {
        record Pending(SharingRow key, GenerationRow row) {}
        Optional<Pending> pending = node.database.snapshot(sql -> {
            Change change = plan(sql, state -> state.commit(generation, commit.getCompleting()));
            return change.isNone()
                    ? Optional.empty()
                    : GenerationTable.find(sql, id, generation).map(row -> new Pending(change.key(), row));
        });
        if (pending.isEmpty()) {
            // The earlier commit may be visible here and still be missing from a standby.
            node.database.awaitDurable();
            return;
        }
        Loaded loaded = node.shares.load(pending.get().key(), pending.get().row());
        ByteString confirmation = commit.getConfirmation();
        loaded.share().checkConfirmation(loaded.context(), confirmation);
        // A key's only server has no other whose commit it could be completing.
        boolean completing =
                commit.getCompleting() && loaded.info().roster().servers().size() > 1;
        write(sql -> {
            if (!plan(sql, state -> state.commit(generation, completing)).isNone()) {
                GenerationTable.commit(sql, id, generation, confirmation);
                record(sql);
            }
            return true;
        });
    }

    FenceAnswer fence() {
        return write(sql -> {
            Change change = plan(sql, state -> state.fence(generation));
            if (change.before().isCommitted(generation)) {
                GenerationRow row = GenerationTable.find(sql, id, generation).orElseThrow();
                return FenceAnswer.newBuilder()
                        .setCommitted(true)
                        .setConfirmation(row.getConfirmation())
                        .build();
            }
            if (!change.isNone()) {
                // A pending share can always be fenced, or its key could never be refreshed again.
                if (!change.before().holds(generation)) {
                    ClientQuotas.checkFences(sql, id.client());
                }
                GenerationTable.fence(sql, id, generation);
                record(sql);
            }
            return FenceAnswer.getDefaultInstance();
        });
    }

    void discard() {
        erase(state -> state.discard(generation));
    }

    RetireAnswer retire() {
        Generations left = erase(state -> state.retire(generation));
        RetireAnswer.Builder answer = RetireAnswer.newBuilder();
        Optional.ofNullable(left.pending()).ifPresent(answer::setPending);
        if (left.committed().size() > 1) {
            answer.setOthersRemain(true);
            // An error would keep a 1.0.0 client from ever refreshing the key, so this refusal is an answer.
            String detail = describe(generation) + " is not the active one, so "
                    + left.committed().size() + " generations still sign";
            node.refusals.add(
                    audit.clone()
                            .setOutcome(AuditTable.REFUSED)
                            .setDetail(detail)
                            .build(),
                    true);
        }
        return answer.build();
    }

    void checkDelete() {
        node.database.snapshot(sql -> planErasure(sql, state -> state.delete(generation)));
    }

    void delete() {
        erase(state -> state.delete(generation));
    }

    /** Returns what the server still holds. */
    private Generations erase(UnaryOperator<Generations> transition) {
        Change made = write(sql -> {
            Change change = planErasure(sql, transition);
            if (change.isNone()) {
                return change;
            }
            for (GenerationRow row : GenerationTable.of(sql, id)) {
                if (!change.after().holds(row.getGeneration())) {
                    GenerationTable.erase(sql, id, row.getGeneration());
                }
            }
            if (change.after().isEmpty() && change.before().committed().isEmpty()) {
                SharingTable.remove(sql, id);
            } else if (change.after().isEmpty()) {
                KeyTable.setDeleted(sql, id, true);
            }
            record(sql);
            return change;
        });
        if (!made.isNone()) {
            node.shares.forget(id);
            node.database.scrub();
        }
        return made.after();
    }

    private Change planErasure(Sql sql, UnaryOperator<Generations> transition) {
        Change change = plan(sql, transition);
        // An operator disables a key to freeze it, perhaps because its client was stolen.
        if (!change.before().committed().equals(change.after().committed())) {
            SigningChecks.enabled(change.key());
        }
        return change;
    }

    private Change plan(Sql sql, UnaryOperator<Generations> transition) {
        SharingRow key = SharingTable.find(sql, id).orElse(SharingRow.getDefaultInstance());
        audit.setKey(key.getName());
        target.caller().authorize(sql);
        Generations before = GenerationTable.state(sql, id, generation);
        try {
            return new Change(key, before, transition.apply(before));
        } catch (Conflict conflict) {
            throw SigningChecks.refusal(conflict.reason(), before, key);
        }
    }

    private <T> T write(Function<Sql, T> work) {
        return node.database.write(Scope.of(id.client()), work);
    }

    private void record(Sql sql) {
        AuditTable.add(sql, audit, AuditTable.DONE, describe(generation));
    }
}
