package dev.halfkey.server.internal.admin;

import dev.halfkey.proto.server.BackupKey;
import dev.halfkey.proto.server.GrantRow;
import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.server.internal.database.Sql;
import dev.halfkey.server.internal.store.DeletionDelayTable;
import dev.halfkey.server.internal.store.DeletionDelayTable.Delay;
import dev.halfkey.server.internal.store.GrantTable;
import dev.halfkey.server.internal.store.Grants;
import dev.halfkey.server.internal.store.KeyId;
import dev.halfkey.server.internal.store.ShareSealer;
import dev.halfkey.server.internal.store.SharingId;
import dev.halfkey.server.internal.store.SharingTable;
import java.util.List;
import java.util.Optional;

/** Backs up and restores grants and waiting periods. A grant that has ended on either side stays ended. */
final class GrantMerge {
    private GrantMerge() {}

    /** Adds what belongs to a sharing. A grant that was altered is left out, so that no restore makes it valid. */
    static BackupKey.Builder save(Sql sql, BackupKey.Builder saved) {
        SharingRow sharing = saved.getKey();
        Grants.find(sql, sharing).ifPresent(saved::setGrant);
        DeletionDelayTable.find(sql, KeyId.of(sharing))
                .ifPresent(delay -> saved.setDeletionDelayMillis(delay.millis()));
        return RecoveryKeyMerge.save(sql, saved);
    }

    /** Ends a sharing that had ended by the time of the backup. Its client may be the owner here, and then keeps it. */
    static Optional<String> mergeEnded(Sql sql, GrantRow ended) {
        SharingId id = new SharingId(ended.getClient(), ended.getSharingId());
        SharingRow live = SharingTable.find(sql, id).orElse(null);
        if (live == null || GrantTable.isEnded(sql, id)) {
            GrantTable.putEnded(sql, id, new KeyId(ended.getCreator(), ended.getKeyId()));
            return Optional.empty();
        }
        if (Grants.isOwners(live)) {
            return Optional.of(
                    note(live, "was taken away in the backup, and was kept, since that client owns the key here."));
        }
        Grants.end(sql, live);
        return Optional.of(note(live, "was taken away in the backup, and has ended here too."));
    }

    /** Restores a sharing with its grant. */
    static void merge(Sql sql, ShareSealer vault, BackupKey saved, List<String> notes) {
        SharingId id = SharingId.of(saved.getKey());
        if (saved.getGenerationsCount() > 0 && GrantTable.isEnded(sql, id)) {
            notes.add(note(saved.getKey(), "stays taken away."));
            return;
        }
        SharingRow before = SharingTable.find(sql, id).orElse(null);
        GrantRow grant = before == null ? null : Grants.find(sql, before).orElse(null);
        if (before != null && grant != null && saved.hasGrant() && isWaiting(grant) != isWaiting(saved.getGrant())) {
            if (!isWaiting(grant)) {
                // It was accepted after the backup, whose share is one that the owner has seen.
                return;
            }
            Grants.accept(sql, vault, before, grant, saved.getKey().getName());
        }
        new KeyMerge(sql, vault, saved, notes).run();
        SharingTable.find(sql, id)
                .filter(live -> live.getName().equals(saved.getKey().getName())
                        && KeyId.of(live).equals(KeyId.of(saved.getKey())))
                .ifPresent(live -> {
                    mergeGrant(sql, live, saved);
                    mergeDelay(sql, live, saved.getDeletionDelayMillis(), notes);
                    RecoveryKeyMerge.merge(sql, saved, notes);
                });
    }

    /** Lifts a suspension only if the backup shows that the owner's present TLS key has confirmed the grant. */
    private static void mergeGrant(Sql sql, SharingRow live, BackupKey saved) {
        if (saved.hasGrant()
                && !GrantTable.isEnded(sql, SharingId.of(live))
                && (Grants.find(sql, live).isEmpty()
                        || saved.getGrant().getOwnerPin().equals(Grants.pinOf(sql, live.getOwner())))) {
            Grants.put(sql, live, saved.getGrant().toBuilder());
        }
    }

    private static void mergeDelay(Sql sql, SharingRow live, long savedMillis, List<String> notes) {
        if (savedMillis > 0
                && savedMillis
                        > DeletionDelayTable.find(sql, KeyId.of(live))
                                .map(Delay::millis)
                                .orElse(0L)) {
            DeletionDelayTable.put(sql, KeyId.of(live), savedMillis);
            notes.add("Key " + Grants.fullName(live) + " has the backup's waiting period on deletion.");
        }
    }

    private static boolean isWaiting(GrantRow grant) {
        return !grant.getOffer().isEmpty();
    }

    private static String note(SharingRow sharing, String text) {
        return "The grant of " + Grants.fullName(sharing) + " to " + sharing.getClient() + " " + text;
    }
}
