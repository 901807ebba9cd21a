package dev.halfkey.internal.scheme.dkls;

import dev.halfkey.internal.gilboa.Gadget;
import dev.halfkey.internal.hash.Level;
import dev.halfkey.internal.hash.Transcript;
import dev.halfkey.internal.math.Group;
import dev.halfkey.internal.ot.extension.Shape;
import dev.halfkey.internal.protocol.Link;
import dev.halfkey.internal.protocol.Round;
import dev.halfkey.internal.protocol.SessionIds;
import dev.halfkey.internal.protocol.Setup;
import dev.halfkey.internal.protocol.Step;
import dev.halfkey.internal.protocol.Suite;
import dev.halfkey.proto.dkls.Trees;
import dev.halfkey.shaded.protobuf.ByteString;

/** The three round trips in which a connection runs the base OTs and grows the trees. */
record OtSetup(Suite suite) implements Setup.Protocol {
    /** The multiplications in a signature. */
    static final int PRODUCTS = 2;

    @Override
    public Step<Setup> client(Link link) {
        return AliceSetup.start(link.transcript(suite), link.random());
    }

    @Override
    public Round<Setup> server(Link link) {
        return BobSetup.start(link.transcript(suite), link.random());
    }

    /** Returns the size of the extension that a signature takes. */
    static Shape shape(Group group) {
        return new Shape(Level.of(group.curve()).kappa(), PRODUCTS * Gadget.size(group), Gadget.padLength(group));
    }

    /** Returns the setup's sid. The first message holds nothing but Alice's nonce. */
    static Transcript sid(Transcript ctx, byte[] aliceNonce, byte[] bobNonce) {
        Transcript pre = SessionIds.pre(ctx, aliceNonce);
        return SessionIds.sid(pre, SessionIds.firstMessage(pre).digest(), bobNonce, null);
    }

    /**
     * Returns the id by which signing runs name a setup. It covers the trees, which fix Bob's seeds, and enters every
     * extension's challenge through pre. Otherwise he could work out a challenge first and then search for seeds that
     * pass it, from both halves of a tree at once.
     */
    static ByteString id(Transcript sid, Trees trees) {
        return ByteString.copyFrom(sid.hash("setup id")
                .add(trees.getLevelSums())
                .add(trees.getTagSums())
                .add(trees.getTagHashes())
                .digest());
    }
}
