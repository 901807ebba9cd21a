/** Joins the parts of one open client, and owns its threads. */
@NullMarked
package dev.halfkey.client.internal.engine;

import org.jspecify.annotations.NullMarked;
