/** The keys of a home: creating, refreshing, deleting and backing them up. */
@NullMarked
package dev.halfkey.client.internal.keys;

import org.jspecify.annotations.NullMarked;
