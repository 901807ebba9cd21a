/** What an application can replace in a client. Each interface has a default, and is set on {@code ClientOptions}. */
@NullMarked
package dev.halfkey.client.spi;

import org.jspecify.annotations.NullMarked;
