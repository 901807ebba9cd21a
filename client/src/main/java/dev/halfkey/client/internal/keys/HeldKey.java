package dev.halfkey.client.internal.keys;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.internal.net.Failure;
import dev.halfkey.client.internal.store.KeyRecords;
import dev.halfkey.internal.identity.Identity;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.ClientShare;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.proto.store.HeldSharing;
import dev.halfkey.proto.store.KeyRecord;
import dev.halfkey.proto.wire.Error;
import dev.halfkey.shaded.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A key's record with its sharings decoded. Refreshing and retiring work on the newest sharing, signing falls back on
 * the older ones, and deleting ends them all. Immutable; a change to the key makes another.
 */
public final class HeldKey {
    private final KeyRecord stored;
    private final List<Sharing> sharings = new ArrayList<>();
    private final List<HeldShare> shares = new ArrayList<>();

    HeldKey(KeyRecord stored) {
        this(stored, System.currentTimeMillis());
    }

    HeldKey(KeyRecord stored, long writtenMillis) {
        this.stored = stored;
        for (HeldSharing sharing : KeyRecords.sharings(stored)) {
            if (sharing.getGenerationsCount() == 0 || !Identity.isWhole(sharing.getPartyIdentity())) {
                throw unreadable(null);
            }
            try {
                sharings.add(0, Sharing.decode(sharing, sharing.getKey().getId().equals(id()), writtenMillis));
            } catch (Abort e) {
                throw unreadable(e);
            }
        }
        for (Sharing sharing : sharings) {
            // Signing may fall back on any sharing, and must not return another key's signature.
            if (sharing.info().curve() != info().curve()
                    || !sharing.newest().share().publicKey().equals(share().publicKey())) {
                throw unreadable(null);
            }
            shares.addAll(sharing.shares());
        }
    }

    /** Returns the record, which holds secrets. */
    public KeyRecord stored() {
        return stored;
    }

    /** Returns the name. */
    public String name() {
        return stored.getName();
    }

    /** Returns the description of the newest sharing. */
    public KeyInfo info() {
        return sharing().info();
    }

    /** Returns the newest share of the newest sharing. */
    public ClientShare share() {
        return newest().share();
    }

    /** Returns the number of the newest sharing's newest generation. */
    public long generation() {
        return newest().ref().getGeneration().getNumber();
    }

    /** Returns the shares of all sharings, newest first. */
    public List<HeldShare> shares() {
        return shares;
    }

    /** Tells whether creation has finished. Until then the public key is kept back, so that nobody funds half a key. */
    public boolean isCreated() {
        return !stored.getUnconfirmed() || shares.size() > 1;
    }

    /** Returns the public form of a failure. If the server holds none of the shares, it says which side is behind. */
    public SigningException explain(Failure failure) {
        if (!failure.is(Error.Code.STALE)) {
            return failure.toException();
        }
        long server = failure.error().getActiveGeneration();
        String advice;
        if (generation() < server) {
            advice = "Use the home that made the last refresh, or a backup taken after it."
                    + (stored().hasRecoveryKey() ? " Its recovery key can bring it back too." : "");
        } else if (generation() > server) {
            advice = "Restore the server from a backup taken after the last refresh, or use an older client backup.";
        } else {
            advice = "They come from different refreshes. Use the home that made the server's.";
        }
        return new SigningException(
                ErrorCode.STALE_SHARE,
                "This home has generation " + generation() + " of key '" + name() + "', but the server has generation "
                        + server + ". " + advice);
    }

    ByteString id() {
        return KeyRecords.id(stored);
    }

    /** Returns the key's owner, if that is another client. The servers decide what each client may do. */
    Optional<String> owner() {
        return Optional.of(stored.getOwner()).filter(name -> !name.isEmpty());
    }

    /** Returns the sharings, newest first. */
    List<Sharing> sharings() {
        return sharings;
    }

    /** Returns the newest sharing. */
    Sharing sharing() {
        return sharings.get(0);
    }

    HeldShare newest() {
        return sharing().newest();
    }

    /** Tells whether a creation or refresh was cut short. */
    boolean isUnsettled() {
        return stored.getUnconfirmed() || stored.getRetire();
    }

    private SigningException unreadable(@Nullable Abort cause) {
        return new SigningException(
                ErrorCode.DAMAGED_STORE,
                "The share of key '" + name() + "' cannot be read. Restore it from an intact backup.",
                cause);
    }
}
