/**
 * The {@code halfkey} command. It uses only the public API. Each subcommand is one class, listed in {@code Commands};
 * it checks all that it can before it asks for a passphrase, and fails by throwing a {@code SigningException}.
 */
@NullMarked
package dev.halfkey.cli;

import org.jspecify.annotations.NullMarked;
