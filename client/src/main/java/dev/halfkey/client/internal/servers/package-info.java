/** The servers that a home is enrolled with, and protocol runs with one or several of them. */
@NullMarked
package dev.halfkey.client.internal.servers;

import org.jspecify.annotations.NullMarked;
