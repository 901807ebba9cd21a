package dev.halfkey.server.internal.runtime;

import java.time.Duration;

/** The limits of one node. The setters of {@code SigningServer.Builder} say what each means. */
public record Limits(
        int connections,
        int connectionsPerClient,
        int anonymousConnections,
        long bufferedBytes,
        int workers,
        int queuedRequests,
        int queuedCreations,
        int ticketsPerConnection,
        int ticketsPerClient,
        int keysPerClient,
        Duration ticketLifetime,
        Duration idleTimeout,
        Duration frameTimeout,
        Duration drainTimeout) {}
