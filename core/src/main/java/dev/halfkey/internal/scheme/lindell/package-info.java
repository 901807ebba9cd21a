/**
 * Lindell, "Fast Secure Two-Party ECDSA Signing" (CRYPTO 2017; ePrint 2017/552).
 *
 * <pre>
 * P1, x1, k1, R1     the server: x_B, k_B, R_B       P2, x2, k2, R2     the client: x_A, k_A, R_A
 * c_key              SetupKey.encrypted_share        c_key Enc(q)       the shifted share
 * c3                 SignCiphertext.ciphertext       rho                the multiple of q that hides the quotient
 * </pre>
 *
 * <p>Departures from the paper:
 *
 * <ul>
 *   <li>The server's share may be any scalar, as refresh and import need. The range proof therefore shows only that it
 *       lies in (-q, 2q), and the client adds q to it so that no plaintext is negative.
 *   <li>The range proof's ciphertexts are sent only after the PDL query has arrived, so it cannot be made from them.
 *   <li>The server commits to its nonce before the request is known, in a ticket, which saves a round trip. It opens
 *       only after the request is fixed, so nobody knows R any earlier than in the paper.
 *   <li>The value signed is {@code z + r epsilon}, which gives signatures under child keys.
 *   <li>The server returns the signature, and the client verifies it too.
 *   <li>Proofs of knowledge use Fischlin's transform, and every hash is bound to the run.
 * </ul>
 *
 * <p>The paper's proof ends all signing at the first bad signature. Carrying on leaks the server's share bit by bit
 * (CVE-2023-33242). So the round that decrypts needs the lease, and a bad signature there locks the key.
 */
@NullMarked
package dev.halfkey.internal.scheme.lindell;

import org.jspecify.annotations.NullMarked;
