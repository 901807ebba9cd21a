/** Signature algorithms, apart from how their keys are shared: what each signs, and how it encodes and verifies. */
@NullMarked
package dev.halfkey.internal.algorithm;

import org.jspecify.annotations.NullMarked;
