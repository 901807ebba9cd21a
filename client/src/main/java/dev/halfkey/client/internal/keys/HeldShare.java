package dev.halfkey.client.internal.keys;

import dev.halfkey.internal.identity.Identity;
import dev.halfkey.internal.protocol.Abort;
import dev.halfkey.internal.protocol.ClientShare;
import dev.halfkey.internal.protocol.KeyInfo;
import dev.halfkey.proto.store.HeldGeneration;
import dev.halfkey.proto.store.HeldSharing;
import dev.halfkey.proto.wire.KeyRef;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The client's share in one generation of one sharing, with all that a protocol run needs to use it. */
public final class HeldShare {
    private final HeldSharing sharing;
    private final KeyInfo info;
    private final KeyRef ref;
    private final ClientShare share;
    private final long refreshedMillis;
    private final AtomicBoolean precomputing = new AtomicBoolean();

    HeldShare(HeldSharing sharing, KeyInfo info, HeldGeneration generation, long refreshedMillis) throws Abort {
        this.sharing = sharing;
        this.info = info;
        this.ref = KeyRef.newBuilder()
                .setKeyId(info.id())
                .setGeneration(generation.getGeneration())
                .build();
        this.share = info.suite().clientShare(info, generation.getShare().toByteArray());
        this.refreshedMillis = refreshedMillis;
    }

    /** Returns the sharing's id, suite and roster. */
    public KeyInfo info() {
        return info;
    }

    /** Returns the client's identity as a party of the sharing. */
    public Identity identity() {
        return Identity.from(sharing.getPartyIdentity());
    }

    /** Returns what a request calls this sharing and generation. */
    public KeyRef ref() {
        return ref;
    }

    /** Returns the decoded share. */
    public ClientShare share() {
        return share;
    }

    /** Returns a time no earlier than when this share replaced another, or 0 if it is the key's first. */
    public long refreshedMillis() {
        return refreshedMillis;
    }

    /** Returns the flag that is set while a thread precomputes for this share. */
    public AtomicBoolean precomputing() {
        return precomputing;
    }

    /** Equal shares are the same generation, read while their sharing was in the same state. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof HeldShare that && ref.equals(that.ref) && sharing.equals(that.sharing);
    }

    @Override
    public int hashCode() {
        return ref.toByteString().hashCode();
    }
}
