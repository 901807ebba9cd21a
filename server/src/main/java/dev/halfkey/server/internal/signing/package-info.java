/**
 * Tickets and signatures.
 *
 * <p>Whatever is cached here only saves work. Whether a signature leaves is decided by the transaction that writes its
 * audit row, so a change made by any node or operator holds from the next request.
 */
@NullMarked
package dev.halfkey.server.internal.signing;

import org.jspecify.annotations.NullMarked;
