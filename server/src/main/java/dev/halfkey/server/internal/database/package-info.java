/** Connections, transactions and migrations, on SQLite or PostgreSQL. Nothing here knows what a key is. */
@NullMarked
package dev.halfkey.server.internal.database;

import org.jspecify.annotations.NullMarked;
