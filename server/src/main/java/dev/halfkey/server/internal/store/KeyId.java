package dev.halfkey.server.internal.store;

import dev.halfkey.proto.server.KeyRow;
import dev.halfkey.shaded.protobuf.ByteString;

/** Names a key. Every look-up includes the owner, which is what confines a client to its own keys. */
public record KeyId(String client, ByteString id) {
    /** Returns the name of a row. */
    public static KeyId of(KeyRow key) {
        return new KeyId(key.getClient(), key.getId());
    }
}
