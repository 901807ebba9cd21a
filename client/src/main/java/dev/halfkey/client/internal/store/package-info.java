/** A home: sealed records in a folder or another store, changed atomically and durably under locks. */
@NullMarked
package dev.halfkey.client.internal.store;

import org.jspecify.annotations.NullMarked;
