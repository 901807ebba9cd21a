/** What stops a key from signing after a failed check: locks, and the lease on Lindell decryptions. */
@NullMarked
package dev.halfkey.server.internal.lockout;

import org.jspecify.annotations.NullMarked;
