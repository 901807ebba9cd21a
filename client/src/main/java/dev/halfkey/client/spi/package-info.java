/**
 * What an application can replace in a client: where its shares are kept, what protects the key that seals them, and
 * how it opens connections. The defaults are a folder, a passphrase and a plain socket.
 */
@NullMarked
package dev.halfkey.client.spi;

import org.jspecify.annotations.NullMarked;
