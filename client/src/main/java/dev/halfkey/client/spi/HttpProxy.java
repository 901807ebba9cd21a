package dev.halfkey.client.spi;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.internal.codec.Address;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A tunnel through an HTTP proxy, by RFC 9110, section 9.3.6. The JDK's own tunnel takes credentials only from the
 * JVM's default {@code Authenticator}, and sends Basic ones only if a system property allows it.
 */
final class HttpProxy implements Connector {
    private static final int MAX_HEAD_BYTES = 16 << 10;
    private static final Pattern STATUS = Pattern.compile("HTTP/1\\.[01] ([0-9]{3})\\b");

    private final Address proxy;
    private final String headers;

    HttpProxy(String proxy, String headers) {
        try {
            this.proxy = Address.parse(proxy);
        } catch (SigningException e) {
            // The text may be a URL with a password in it, so neither the message nor a cause repeats it.
            throw new SigningException(
                    ErrorCode.BAD_INPUT, "Write the proxy as HOST:PORT, with no scheme and no credentials.");
        }
        this.headers = headers;
    }

    /** Returns the header of RFC 7617. */
    static String authorization(String user, char[] password) {
        if (user.contains(":")) {
            throw new SigningException(ErrorCode.BAD_INPUT, "A proxy's user name cannot contain a colon.");
        }
        byte[] credentials = (user + ":" + String.valueOf(password)).getBytes(UTF_8);
        return "Proxy-Authorization: Basic " + Base64.getEncoder().encodeToString(credentials) + "\r\n";
    }

    @Override
    public List<InetSocketAddress> resolve(String host, int port) {
        return List.of(InetSocketAddress.createUnresolved(host, port));
    }

    @Override
    public Socket connect(InetSocketAddress address, Duration timeout) throws IOException {
        // Parsing refuses any character that could end the request line.
        Address target = Address.parse(new Address(address.getHostString(), address.getPort()).toString());
        long deadline = System.nanoTime() + timeout.toNanos();
        Socket socket = reachProxy(deadline);
        try {
            String request = "CONNECT " + target + " HTTP/1.1\r\nHost: " + target + "\r\n" + headers + "\r\n";
            socket.getOutputStream().write(request.getBytes(US_ASCII));
            checkStatus(readHead(socket, deadline));
            return socket;
        } catch (IOException | RuntimeException e) {
            socket.close();
            throw e;
        }
    }

    private Socket reachProxy(long deadline) throws IOException {
        Connector direct = Connector.direct();
        List<InetSocketAddress> addresses = direct.resolve(proxy.host(), proxy.port());
        IOException failure = null;
        for (int i = 0; i < addresses.size(); i++) {
            long share = Math.max(1, millisUntil(deadline) / (addresses.size() - i));
            try {
                return direct.connect(addresses.get(i), Duration.ofMillis(share));
            } catch (IOException e) {
                failure = e;
            }
        }
        throw new IOException("the proxy at " + proxy + " cannot be reached", failure);
    }

    /** Reads one byte at a time, because whatever follows the empty line belongs to TLS. */
    private String readHead(Socket socket, long deadline) throws IOException {
        StringBuilder head = new StringBuilder();
        int lineLength = 0;
        while (head.length() < MAX_HEAD_BYTES) {
            socket.setSoTimeout(millisUntil(deadline));
            int next = socket.getInputStream().read();
            if (next < 0) {
                throw new IOException("the proxy at " + proxy + " closed the connection");
            }
            if (next == '\n' && lineLength == 0) {
                return head.toString();
            }
            if (next != '\r') {
                lineLength = next == '\n' ? 0 : lineLength + 1;
            }
            head.append((char) next);
        }
        throw notHttp();
    }

    private void checkStatus(String head) throws IOException {
        Matcher match = STATUS.matcher(head);
        if (!match.lookingAt()) {
            throw notHttp();
        }
        String status = match.group(1);
        if (status.equals("407")) {
            String reason = headers.isEmpty() ? " asks for credentials" : " refused the credentials";
            throw new IOException("the proxy at " + proxy + reason);
        }
        if (!status.startsWith("2")) {
            throw new IOException("the proxy at " + proxy + " refused the tunnel with status " + status);
        }
    }

    private IOException notHttp() {
        return new IOException(proxy + " does not answer as an HTTP proxy");
    }

    private int millisUntil(long deadline) throws SocketTimeoutException {
        long left = deadline - System.nanoTime();
        if (left <= 0) {
            throw new SocketTimeoutException("the proxy at " + proxy + " did not answer in time");
        }
        return Math.toIntExact(TimeUnit.NANOSECONDS.toMillis(left) + 1);
    }
}
