/**
 * Key generation, refresh and import for two parties with multiplicative shares, which DKLs and Lindell have in common.
 * Key generation is the commit-and-prove exchange of Lindell, "Fast Secure Two-Party ECDSA Signing" (CRYPTO 2017).
 *
 * <pre>
 * x = x_A x_B    the private key, which nobody computes     Alice is the client, Bob the server
 * x_A, x_B       KeyHalf.secret                             X_A, X_B     a party's public share, x G
 * Q              KeyHalf.publicKey                          rho          the factor of a refresh
 * </pre>
 *
 * <p>Additions to the paper: the parties also draw a chain code together, for child keys; proofs of knowledge use
 * Fischlin's transform, which needs no rewinding when runs overlap; shares can be refreshed or made from an existing
 * key; and every run ends with each side confirming what it holds, so that neither commits to a key that the other
 * lacks.
 */
@NullMarked
package dev.halfkey.internal.scheme.twoparty;

import org.jspecify.annotations.NullMarked;
