package dev.halfkey.server;

import dev.halfkey.common.KeyWrapper;
import dev.halfkey.server.internal.store.KeyProtection;
import org.jspecify.annotations.Nullable;

/** A source that Halfkey made, which the store can use as it is. */
final class OwnKeySource extends KeyProtection implements MasterKeySource {
    OwnKeySource(KeyProtection protection) {
        super(protection);
    }

    /** Returns any source as the store uses it. Null stands for a plain file. */
    static @Nullable KeyProtection protectionOf(@Nullable MasterKeySource source) {
        if (source == null) {
            return null;
        }
        return source instanceof KeyProtection own
                ? own
                : KeyProtection.outside(new KeyWrapper("MasterKeySource", source::wrap, source::unwrap));
    }
}
