/**
 * Runs a protocol of many parties over the connections between a client and its servers.
 *
 * <p>The client carries every message and is trusted with none: it can stop a run and do nothing else.
 *
 * <ul>
 *   <li>In round 0 each party signs a {@link dev.halfkey.internal.relay.Greeting}. The session id covers all of them
 *       and the request, so parties that were shown different runs reject each other's signatures.
 *   <li>Every later message is signed with the session id, round, sender and recipient.
 *   <li>A private message is also encrypted, under a key for that run and that direction.
 *   <li>{@link dev.halfkey.internal.relay.Echo} makes a broadcast of a public message.
 * </ul>
 *
 * <p>A server cannot tell who damaged a signed message, so it blames nobody. The client has each message straight from
 * its sender and checks it before passing it on, so it can name the sender.
 */
@NullMarked
package dev.halfkey.internal.relay;

import org.jspecify.annotations.NullMarked;
