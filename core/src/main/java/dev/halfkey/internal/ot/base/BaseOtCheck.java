package dev.halfkey.internal.ot.base;

import dev.halfkey.internal.protocol.Check;
import dev.halfkey.internal.protocol.Check.Consequence;

/**
 * The checks of the base OT. A failure can reveal only choice bits that are then never used, but Alice's last two
 * checks fail only if Bob was guessing at them, so she distrusts him. He can also hang up when her response shows that
 * he guessed wrong, which is why the client counts abandoned setups.
 */
public enum BaseOtCheck implements Check {
    /** Bob knows the logarithm of B. Otherwise nothing shows that he holds the pads that he transfers. */
    BASE_OT_PROOF,
    /** No A_j equals B. Otherwise the second pad would be a hash of the identity, which anyone can compute. */
    BASE_OT_CHOICE_POINT,
    /** Alice shows that she has computed a pad. Otherwise she could put off her choice until the pads are in use. */
    BASE_OT_RESPONSE,
    /** The opening that Alice chose matches her pad. Otherwise Bob need not know the key that she ends with. */
    BASE_OT_OPENING,
    /** The challenge was made from the openings. Otherwise Alice's response would show Bob her choice for free. */
    BASE_OT_CHALLENGE;

    @Override
    public Consequence consequence() {
        return this == BASE_OT_OPENING || this == BASE_OT_CHALLENGE ? Consequence.DISTRUST_SERVER : Consequence.END_RUN;
    }
}
