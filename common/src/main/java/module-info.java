/** Plumbing that the client and the server share. Only the other modules of Halfkey can read it. */
module dev.halfkey.common {
    requires dev.halfkey.core;
    requires dev.halfkey.shaded;

    exports dev.halfkey.common to
            dev.halfkey.client,
            dev.halfkey.server;
}
