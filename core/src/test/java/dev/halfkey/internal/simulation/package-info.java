/** All parties of a key on one thread, for tests and benchmarks. No client or server uses this. */
@NullMarked
package dev.halfkey.internal.simulation;

import org.jspecify.annotations.NullMarked;
