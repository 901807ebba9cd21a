package dev.halfkey.server.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;

/** Asks a server's monitoring port. */
public final class Monitoring {
    private Monitoring() {}

    /** Returns the HTTP status of a path. */
    public static int status(String address, String path) {
        try {
            HttpURLConnection connection = (HttpURLConnection)
                    URI.create("http://" + address + path).toURL().openConnection(Proxy.NO_PROXY);
            connection.setReadTimeout(Waiting.SECONDS * 1000);
            try {
                return connection.getResponseCode();
            } finally {
                connection.disconnect();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits until {@code /health} has a status. */
    public static void awaitHealth(String address, int status) {
        Waiting.until(() -> status(address, "/health") == status);
    }
}
