/**
 * The requests that enrol a client, and that create, refresh, grant and delete its sharings.
 */
@NullMarked
package dev.halfkey.server.internal.lifecycle;

import org.jspecify.annotations.NullMarked;
