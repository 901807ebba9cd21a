package dev.halfkey.internal.grant;

import dev.halfkey.internal.identity.Pin;
import dev.halfkey.shaded.protobuf.ByteString;

/**
 * A client of one server, as its identity file describes it.
 *
 * @param name the name under which it enrolled
 * @param pin its TLS key
 * @param encryptionKey what a share is sealed to; a server that could choose this would get both shares
 */
public record Recipient(Pin server, String name, Pin pin, ByteString encryptionKey) {}
