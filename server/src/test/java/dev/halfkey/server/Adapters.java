package dev.halfkey.server;

import dev.halfkey.server.internal.signing.RequestPolicy;
import dev.halfkey.server.internal.store.Store;

/** Joins the public types to the internal ones, for tests that build the internal ones themselves. */
public final class Adapters {
    private Adapters() {}

    public static ServerAdmin admin(Store store) {
        return new ServerAdmin(store, false);
    }

    public static RequestPolicy policy(SigningPolicy policy) {
        return policy == null ? null : new EmbeddedPolicy(policy);
    }
}
