/** Servers, clients and slow links on loopback, which clean up after themselves. */
@NullMarked
package dev.halfkey.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
