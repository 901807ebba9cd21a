package dev.halfkey.server.internal.lockout;

import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.runtime.Caller.Target;
import dev.halfkey.server.internal.runtime.GrantChecks;
import dev.halfkey.server.internal.runtime.Refusal;
import dev.halfkey.server.internal.runtime.SharingAccess;
import dev.halfkey.server.internal.store.SharingTable.Status;

/** Refuses a sharing that is locked, or whose key is locked or disabled. */
public final class KeyRestrictions {
    private final LockoutRecorder locks;
    private final GrantChecks grants;

    /** Also honours the locks that are not in the database yet. */
    public KeyRestrictions(LockoutRecorder locks, GrantChecks grants) {
        this.locks = locks;
        this.grants = grants;
    }

    /** Adds to {@link SharingAccess#require} that nothing is locked or disabled, and that any grant is in force. */
    public Status requireUsable(Sql sql, Target target) {
        Status status = SharingAccess.require(sql, target);
        SharingRow sharing = status.key();
        if (LockoutRules.isLocked(sharing.getControls())
                || !sharing.getLockReason().isEmpty()
                || locks.isUnstored(sharing)) {
            throw Refusal.locked(sharing.getName());
        }
        requireEnabled(sharing);
        grants.requireActive(sql, sharing);
        return status;
    }

    /** Checks that an operator has not disabled the key. */
    public static void requireEnabled(SharingRow sharing) {
        if (sharing.getControls().getDisabled()) {
            throw new Refusal(
                    Code.REFUSED,
                    "The key " + sharing.getName() + " is disabled. Ask the server's operator to enable it.");
        }
    }
}
