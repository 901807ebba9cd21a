package dev.halfkey.internal.scheme.dkls;

import dev.halfkey.internal.protocol.Check;

/** The checks of DKLs signing, beyond those of the OT extension and the multiplication. */
public enum DklsCheck implements Check {
    /** The ticket is for this key, generation and setup. Otherwise a stale one would be taken for cheating. */
    DKLS_TICKET_ID(Consequence.END_RUN),
    /** A ticket is used once. Two signatures from one k_B would give Alice the key. */
    DKLS_TICKET_UNUSED(Consequence.END_RUN),
    /** Alice answered this ticket, for this request. Otherwise a mix-up would be taken for cheating. */
    DKLS_SESSION_ID(Consequence.END_RUN),
    /** Alice knows k_A. Otherwise R could be a point that she did not make from D. */
    DKLS_NONCE_PROOF(Consequence.LOCK_KEY),
    /** Neither of Bob's points Gamma is the identity. Alice can make one so only by guessing a secret of his. */
    DKLS_GAMMA(Consequence.LOCK_KEY),
    /** Bob's signature verifies. Otherwise he would hand Alice a function of his secrets that she has shaped. */
    DKLS_SIGNATURE(Consequence.LOCK_KEY),
    /** The signature that Bob returns verifies, and has Alice's R. */
    DKLS_RETURNED_SIGNATURE(Consequence.END_RUN);

    private final Consequence consequence;

    DklsCheck(Consequence consequence) {
        this.consequence = consequence;
    }

    @Override
    public Consequence consequence() {
        return consequence;
    }
}
