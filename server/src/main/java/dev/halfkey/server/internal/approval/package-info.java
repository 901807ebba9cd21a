/**
 * Requests to sign that wait for approval, and the decisions of their approvers.
 *
 * <p>A request is one row of the database and nothing else. Every write to it has the requesting client to itself, or
 * is that client's signature and has the key to itself.
 */
@NullMarked
package dev.halfkey.server.internal.approval;

import org.jspecify.annotations.NullMarked;
