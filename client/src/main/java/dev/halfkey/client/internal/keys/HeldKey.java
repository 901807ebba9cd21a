package dev.halfkey.client.internal.keys;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.internal.Suites;
import dev.halfkey.internal.identity.Identity;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.ClientShare;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.proto.store.HeldGeneration;
import dev.halfkey.proto.store.KeyRecord;
import dev.halfkey.proto.wire.KeyRef;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A key's record with its shares decoded. Immutable; a change to the key makes another. */
public final class HeldKey {
    /**
     * One generation that the client holds.
     *
     * @param refreshedMillis no earlier than the refresh that made it, or 0 if none did
     */
    public record Held(KeyRef ref, ClientShare share, long refreshedMillis, AtomicBoolean precomputing) {}

    private final KeyRecord stored;
    private final KeyInfo info;
    private final List<Held> newestFirst = new ArrayList<>();

    HeldKey(KeyRecord stored) {
        this(stored, System.currentTimeMillis());
    }

    HeldKey(KeyRecord stored, long writtenMillis) {
        this.stored = stored;
        if (stored.getGenerationsCount() == 0 || !Identity.isWhole(stored.getPartyIdentity())) {
            throw unreadable(null);
        }
        this.info = Suites.read(stored.getKey());
        for (HeldGeneration generation : stored.getGenerationsList()) {
            KeyRef ref = KeyRef.newBuilder()
                    .setKeyId(info.id())
                    .setGeneration(generation.getGeneration())
                    .build();
            boolean refreshed = generation.getGeneration().getNumber() > 1;
            try {
                ClientShare share =
                        info.suite().clientShare(info, generation.getShare().toByteArray());
                newestFirst.add(0, new Held(ref, share, refreshed ? writtenMillis : 0, new AtomicBoolean()));
            } catch (Abort e) {
                throw unreadable(e);
            }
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

    /** Returns the description. */
    public KeyInfo info() {
        return info;
    }

    /** Returns the share of the newest generation. */
    public ClientShare share() {
        return newest().share();
    }

    /** Returns the number of the newest generation. */
    public long generation() {
        return newest().ref().getGeneration().getNumber();
    }

    public Identity identity() {
        return Identity.from(stored.getPartyIdentity());
    }

    Held newest() {
        return newestFirst.get(0);
    }

    List<Held> newestFirst() {
        return newestFirst;
    }

    /** Tells whether creation has finished. Until then the public key is kept back, so that nobody funds half a key. */
    public boolean isRevealed() {
        return !stored.getUnconfirmed() || newestFirst.size() > 1;
    }

    /** Tells whether a creation or refresh was cut short. */
    public boolean isUnsettled() {
        return stored.getUnconfirmed() || stored.getRetire();
    }

    private SigningException unreadable(@Nullable Abort cause) {
        return new SigningException(
                ErrorCode.DAMAGED_STORE,
                "The share of key '" + name() + "' cannot be read. Restore it from an intact backup.",
                cause);
    }
}
