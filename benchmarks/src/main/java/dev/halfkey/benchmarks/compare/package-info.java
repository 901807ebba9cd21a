/** Times this build against another, in alternation, so that a drifting machine slows both alike. */
@NullMarked
package dev.halfkey.benchmarks.compare;

import org.jspecify.annotations.NullMarked;
