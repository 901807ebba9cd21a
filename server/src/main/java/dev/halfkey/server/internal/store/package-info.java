/** The key file, and the tables of the database. A table is a class of static methods on a transaction. */
@NullMarked
package dev.halfkey.server.internal.store;

import org.jspecify.annotations.NullMarked;
