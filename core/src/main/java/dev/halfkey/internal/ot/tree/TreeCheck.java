package dev.halfkey.internal.ot.tree;

import dev.halfkey.internal.protocol.Check;
import dev.halfkey.internal.protocol.Check.Consequence;

/** The check of the punctured trees. Alice runs it, and only a Bob who cheats can fail it. */
public enum TreeCheck implements Check {
    /** Alice's leaves are the ones that Bob hashed. Otherwise he could make her seeds depend on Delta, and probe it. */
    TREE_LEAVES;

    @Override
    public Consequence consequence() {
        return Consequence.DISTRUST_SERVER;
    }
}
