package dev.halfkey.server.internal.store;

import dev.halfkey.proto.server.SharingRow;
import dev.halfkey.shaded.protobuf.ByteString;

/** Names a sharing. Every look-up includes its client, which is what confines a client to its own sharings. */
public record SharingId(String client, ByteString id) {
    /** Returns the sharing of a row. */
    public static SharingId of(SharingRow sharing) {
        return new SharingId(sharing.getClient(), sharing.getId());
    }

    /** Returns the key that this names, if it is a key's first sharing. */
    public KeyId asFirstSharing() {
        return new KeyId(client, id);
    }
}
