package dev.halfkey.internal.scheme.twoparty;

import dev.halfkey.internal.protocol.Check;

/** The checks of two-party key generation, refresh and import. */
public enum TwoPartyCheck implements Check {
    /** Alice opens what she committed to. Otherwise she could choose her share after seeing Bob's, and bias the key. */
    CREATE_OPENING,
    /** Alice knows her share. Otherwise the key could be one that nobody can sign with. */
    CREATE_CLIENT_PROOF,
    /** Bob knows his share, for the same reason. */
    CREATE_SERVER_PROOF,
    /** Alice opens the seed that she committed to. Otherwise she could steer the refresh factor. */
    REFRESH_OPENING,
    /** Alice knows the share that she keeps. Otherwise she could register somebody else's public key. */
    IMPORT_PROOF,
    /** The two shares of an import multiply to the stated public key. */
    IMPORT_PUBLIC_KEY,
    /** Bob holds the same key, chain code and setup. Otherwise Alice could publish a key that can never sign. */
    SERVER_CONFIRMATION,
    /** Alice holds the same. Otherwise Bob could commit a generation that she lacks, and retire the one she has. */
    CLIENT_CONFIRMATION,
    /** A stored share is this party's, and fits its public key. */
    STORED_HALF
}
