package dev.halfkey.server.internal.keys;

import dev.halfkey.internal.lifecycle.Conflict;
import dev.halfkey.internal.lifecycle.Generations;
import dev.halfkey.proto.server.AuditRow;
import dev.halfkey.proto.server.KeyControls;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.Error;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.proto.wire.Generation;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.keys.Caller.Target;
import dev.halfkey.server.internal.lockout.LockoutRules;
import dev.halfkey.server.internal.runtime.ShareCache;
import dev.halfkey.server.internal.store.AuditTable;
import dev.halfkey.server.internal.store.GenerationTable;
import dev.halfkey.server.internal.store.SharingTable;
import dev.halfkey.server.internal.store.SharingTable.Status;
import java.time.Duration;
import java.util.Objects;

/** The checks that a use of a key must pass. Each reads the database and throws a {@link Refusal}. */
final class SigningChecks {
    private static final long HOUR_MILLIS = Duration.ofHours(1).toMillis();

    /** A signature dated further ahead than this was made under a wrong clock. Its age is unknown, so it is ignored. */
    private static final long CLOCK_STEP_MILLIS = Duration.ofMinutes(1).toMillis();

    private SigningChecks() {}

    /** Checks that the caller is in good standing and names a committed generation of its own key. */
    static Status held(Sql sql, Target target, AuditRow.Builder audit) {
        Status standing =
                SharingTable.status(sql, target.key(), target.generation()).orElseThrow(Caller::notEnrolled);
        audit.setKeyId(target.key().id());
        if (!standing.key().getName().isEmpty()) {
            audit.setKey(standing.key().getName());
        }
        target.caller().authorize(standing.client());
        if (!standing.committed()) {
            Generations state = GenerationTable.state(sql, target.key(), target.generation());
            throw refusal(state.isEmpty() ? Conflict.Reason.NO_KEY : Conflict.Reason.STALE, state, standing.key());
        }
        return standing;
    }

    /** Checks that a generation may sign, leaving the hourly limit aside. */
    static void signs(Status standing, LockoutRecorder locks) {
        usable(standing.key(), locks);
        if (standing.generationEpoch() < standing.controls().getMinEpoch()) {
            throw new Refusal(
                    Code.LOCKED,
                    "The key was unlocked, but signs only after a refresh. Run 'halfkey refresh "
                            + standing.key().getName() + "'.");
        }
    }

    /** Checks that a key is neither locked nor disabled. */
    static void usable(SharingRow key, LockoutRecorder locks) {
        if (LockoutRules.isLocked(key.getControls()) || locks.isUnstored(key)) {
            throw locked(key.getName());
        }
        enabled(key);
    }

    static void enabled(SharingRow key) {
        if (key.getControls().getDisabled()) {
            throw new Refusal(
                    Code.REFUSED, "The key " + key.getName() + " is disabled. Ask the server's operator to enable it.");
        }
    }

    /** Checks all that a signature needs, from a ticket that was issued in the given epoch. */
    static Status signature(Sql sql, Target target, int epoch, LockoutRecorder locks, AuditRow.Builder audit) {
        Status standing = held(sql, target, audit);
        signs(standing, locks);
        KeyControls guard = standing.controls();
        if (guard.getEpoch() != epoch) {
            throw ConnectionTickets.none();
        }
        // At most N in any hour: the Nth latest signature must be an hour old.
        long limit = guard.getPerHour();
        if (guard.hasPerHour() && guard.getSignatures() >= limit) {
            long wait = AuditTable.timeOf(sql, target.key(), guard.getSignatures() - limit + 1)
                    .filter(time -> time <= standing.now() + CLOCK_STEP_MILLIS)
                    .map(time -> time + HOUR_MILLIS - standing.now())
                    .orElse(0L);
            if (limit == 0 || wait > 0) {
                throw new Refusal(
                        Code.REFUSED,
                        "The key " + standing.key().getName() + " is at its hourly limit of " + limit + ". "
                                + (limit == 0 ? "Ask" : "Wait " + (wait / 60_000 + 1) + " min, or ask")
                                + " the server's operator to raise it.");
            }
        }
        return standing;
    }

    /** The one answer to every check that locks, and to every use after it. */
    static Refusal locked(String key) {
        return new Refusal(
                Code.LOCKED,
                "The server locked the key " + key + " after a failed check. Its operator must find the cause and"
                        + " unlock it.");
    }

    /** Explains a transition that the key's state does not allow. */
    static Refusal refusal(Conflict.Reason reason, Generations state, SharingRow key) {
        long active = state.active().map(Generation::getNumber).orElse(0L);
        return switch (reason) {
            case NO_KEY ->
                new Refusal(
                        Code.NO_SUCH_KEY,
                        "The server has no share of this key. It was deleted, or the server needs a backup restored.");
            case EXISTS ->
                new Refusal(
                        Code.NAME_TAKEN,
                        "The server already has a key named " + key.getName() + ". Choose another name.");
            case STALE ->
                new Refusal(
                        Error.newBuilder().setCode(Code.STALE).setActiveGeneration(active),
                        "The server does not have this generation of the key; its own is number " + active
                                + ". Restore the latest backup on the side that is behind.");
            case PENDING ->
                new Refusal(
                        Error.newBuilder()
                                .setCode(Code.PENDING)
                                .setPending(Objects.requireNonNull(state.pending()))
                                .setPendingKey(ShareCache.description(key)),
                        "An unfinished creation or refresh of " + key.getName() + " stands in the way. Try again.");
            case FENCED, NOT_PENDING ->
                new Refusal(Code.FENCED, "This creation or refresh was called off. Start a new one.");
            case NOT_FENCED -> Refusal.bad("Only a fenced, pending generation can be discarded.");
            case FULL ->
                Refusal.bad("The key is at the limit of " + Generations.MAX_COMMITTED
                        + " generations. Retire the old ones first.");
        };
    }
}
