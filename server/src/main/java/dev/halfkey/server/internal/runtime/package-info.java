/**
 * What every kind of request relies on: callers, runs, refusals, threads, quotas, metrics and decoded shares.
 */
@NullMarked
package dev.halfkey.server.internal.runtime;

import org.jspecify.annotations.NullMarked;
