/**
 * One connection's requests, from the peer's identity to the answer, and the node that connections share.
 */
@NullMarked
package dev.halfkey.server.internal.session;

import org.jspecify.annotations.NullMarked;
