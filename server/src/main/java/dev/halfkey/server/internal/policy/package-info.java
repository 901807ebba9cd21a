/**
 * The policy file: reading it, deciding requests by it, and its counts and sums. The libraries for YAML and CEL are
 * optional, so no class that uses them is loaded before a policy is.
 */
@NullMarked
package dev.halfkey.server.internal.policy;

import org.jspecify.annotations.NullMarked;
