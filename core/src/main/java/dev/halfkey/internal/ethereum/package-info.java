/**
 * Decodes what Ethereum accounts sign: transactions (appendix B of the Yellow Paper and EIPs 155, 1559, 2718 and 2930),
 * messages (EIP-191, version 0x45) and typed data (EIP-712).
 *
 * <p>A policy and an approver rely on the decoded fields, so the hashed bytes must determine all of them. Whatever
 * could be read in two ways is refused. Nothing here is secret.
 */
@NullMarked
package dev.halfkey.internal.ethereum;

import org.jspecify.annotations.NullMarked;
