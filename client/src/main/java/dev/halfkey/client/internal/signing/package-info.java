/** Makes one signature: chooses servers, fetches their tickets and runs the protocol. */
@NullMarked
package dev.halfkey.client.internal.signing;

import org.jspecify.annotations.NullMarked;
