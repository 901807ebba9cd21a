/** What every kind of request relies on: threads, quotas, metrics, refusals and decoded shares. */
@NullMarked
package dev.halfkey.server.internal.runtime;

import org.jspecify.annotations.NullMarked;
