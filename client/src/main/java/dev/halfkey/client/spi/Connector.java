package dev.halfkey.client.spi;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/**
 * Opens the sockets that a client speaks TLS over. The client checks the server's pin itself, so a connector sees no
 * secret and cannot redirect a request.
 *
 * <p>The client calls both methods on its own threads, several at once, and stops waiting for them at its deadline.
 */
@FunctionalInterface
public interface Connector {
    /**
     * Returns a connected socket, which the client will close. The socket must support read timeouts, and closing it
     * must wake a thread that is blocked on it.
     *
     * @param address one of the results of {@link #resolve}
     * @param timeout how long the client will wait; at least a millisecond and at most ten days
     */
    Socket connect(InetSocketAddress address, Duration timeout) throws IOException;

    /**
     * Returns the addresses to try for a server, in order. The default asks the JDK's resolver. It leaves an unknown
     * name unresolved, because the JVM's SOCKS proxy, if there is one, may know it.
     */
    default List<InetSocketAddress> resolve(String host, int port) throws IOException {
        try {
            return Arrays.stream(InetAddress.getAllByName(host))
                    .map(address -> new InetSocketAddress(address, port))
                    .toList();
        } catch (UnknownHostException e) {
            return List.of(InetSocketAddress.createUnresolved(host, port));
        }
    }

    /** Returns the default, which opens a plain {@link Socket}. */
    static Connector direct() {
        return (address, timeout) -> {
            Socket socket = new Socket();
            try {
                socket.connect(address, Math.toIntExact(timeout.toMillis()));
                return socket;
            } catch (IOException | RuntimeException e) {
                socket.close();
                throw e;
            }
        };
    }

    /**
     * Returns a connector that tunnels through an HTTP proxy with {@code CONNECT}. The proxy resolves servers' names.
     *
     * @param proxy the proxy's {@code HOST:PORT}
     */
    static Connector httpProxy(String proxy) {
        return new HttpProxy(proxy, "");
    }

    /**
     * As {@link #httpProxy(String)}, with Basic credentials, which travel to the proxy unencrypted. The caller may wipe
     * the password once this returns.
     */
    static Connector httpProxy(String proxy, String user, char[] password) {
        return new HttpProxy(proxy, HttpProxy.authorization(user, password));
    }
}
