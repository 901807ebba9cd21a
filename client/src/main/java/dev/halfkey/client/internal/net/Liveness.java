package dev.halfkey.client.internal.net;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Tells a slow server from a connection that a balancer has silently forgotten.
 *
 * <p>The test is a TLS key update. A server's TLS layer must answer one (RFC 8446, section 4.6.3) and does so at once,
 * even while a request is being worked on, so it needs nothing from the wire protocol. A connection is given up only if
 * that answer is missing while a new handshake succeeds. A server that is merely paused answers neither, and keeps its
 * request.
 */
final class Liveness {
    /** A connection that was idle for this long is tested before it is given a request. */
    private static final long IDLE = TimeUnit.SECONDS.toNanos(20);

    /** So is one that is about to carry this much: the write could block, and a later test would queue behind it. */
    private static final int LARGE_BYTES = 256 << 10;

    /** Any other connection is tested only once its answer is this late. */
    private static final long LATE = TimeUnit.SECONDS.toNanos(1);

    private static final long PATIENCE = TimeUnit.MILLISECONDS.toNanos(1500);
    private static final long PATIENCE_PER_BYTE = TimeUnit.MICROSECONDS.toNanos(8);
    private static final long LAST_CHANCE = TimeUnit.MILLISECONDS.toNanos(250);
    private static final Duration HANDSHAKE_TIME = Duration.ofSeconds(5);

    private final Dialer dialer;
    private final Dialer.Secured connection;
    private long lastUsed = System.nanoTime();
    private boolean tested;

    /** A late response may overtake the answer to a test, which then stays unread. */
    private boolean answerMayBeUnread;

    Liveness(Dialer dialer, Dialer.Secured connection) {
        this.dialer = dialer;
        this.connection = connection;
    }

    /** Throws if the connection turns out dead before a request is written. */
    void beforeRequest(int bytes, Call call) throws IOException {
        if (answerMayBeUnread) {
            readOldAnswer();
        }
        long now = System.nanoTime();
        tested = bytes > LARGE_BYTES || now - lastUsed > IDLE;
        lastUsed = now;
        if (tested) {
            test(0, call);
        }
    }

    /** Throws if the connection turns out dead. Once it returns, the answer is awaited until the deadline. */
    void afterRequest(int bytes, Call call) throws IOException {
        if (!tested && !connection.socket().awaitInput(Math.min(LATE, call.timeoutNanos() / 8))) {
            answerMayBeUnread = true;
            test(bytes, call);
        }
    }

    /** Lets TLS take in what is waiting, so that old bytes never count as a sign of life. */
    private void readOldAnswer() throws IOException {
        answerMayBeUnread = false;
        connection.tls().setSoTimeout(1);
        try {
            int next = connection.tls().getInputStream().read();
            throw new IOException(next < 0 ? "The server closed the connection" : "The server sent data unasked");
        } catch (SocketTimeoutException e) {
            connection.tls().setSoTimeout(0);
        }
    }

    private void test(int bytesAhead, Call call) throws IOException {
        // On an established TLS 1.3 connection, this sends a key update and does not wait.
        connection.tls().startHandshake();
        // Each connection that a call has given up doubles its patience, in case the link is only very slow.
        long patience = Math.min(PATIENCE + bytesAhead * PATIENCE_PER_BYTE, call.timeoutNanos() / 4)
                << Math.min(call.silentConnections().get(), 4);
        while (!connection.socket().awaitInput(patience)) {
            if (isSilentAlone(call)) {
                call.silentConnections().incrementAndGet();
                throw new IOException("The connection fell silent, while the server answers on a new one");
            }
        }
    }

    /** Tells whether the connection stays silent even though the server has finished a new handshake. */
    private boolean isSilentAlone(Call call) throws IOException {
        Dialer.Secured fresh;
        try {
            fresh = dialer.dial(call.atMost(HANDSHAKE_TIME), connection.socket()::isClosed);
        } catch (Failure failure) {
            return false;
        }
        try {
            greet(fresh, call);
            return !connection.socket().awaitInput(LAST_CHANCE);
        } finally {
            fresh.socket().close();
        }
    }

    /** A server logs a peer that leaves without a hello as a stranger. */
    private static void greet(Dialer.Secured fresh, Call call) {
        try {
            Frames.write(fresh.tls(), Frames.HELLO, call);
        } catch (IOException e) {
            // That says nothing about the connection under test.
        }
    }
}
