/**
 * The framework of every scheme: single-use rounds, named checks, and the interfaces that clients and servers drive.
 *
 * <p>In each round the client sends one message to each server that it addresses, and each answers with exactly
 * one. Schemes of more parties relay their own messages inside these.
 */
@NullMarked
package dev.halfkey.internal.protocol;

import org.jspecify.annotations.NullMarked;
