package dev.halfkey.client.internal.net;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.concurrent.TimeUnit;

/** The socket beneath TLS. It can wait for the peer's next byte without taking that byte away from TLS. */
@SuppressWarnings("UnsynchronizedOverridesSynchronized")
final class ObservedSocket extends Socket {
    private final Socket socket;
    private final InputStream input;

    ObservedSocket(Socket socket) throws IOException {
        this.socket = socket;
        input = new BufferedInputStream(socket.getInputStream());
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(0);
    }

    /** Tells whether a byte, or the end of the stream, arrives within a time. */
    boolean awaitInput(long nanos) throws IOException {
        socket.setSoTimeout(Math.toIntExact(TimeUnit.NANOSECONDS.toMillis(nanos) + 1));
        try {
            input.mark(1);
            input.read();
            input.reset();
            return true;
        } catch (SocketTimeoutException e) {
            return false;
        } finally {
            socket.setSoTimeout(0);
        }
    }

    /** Never blocks, and wakes a thread that is blocked in TLS. */
    @Override
    public void close() {
        try (socket) {
            super.close();
        } catch (IOException e) {
            // The socket is unusable either way.
        }
    }

    @Override
    public InputStream getInputStream() {
        return input;
    }

    @Override
    public OutputStream getOutputStream() throws IOException {
        return socket.getOutputStream();
    }

    @Override
    public boolean isConnected() {
        return socket.isConnected();
    }

    @Override
    public boolean isClosed() {
        return socket.isClosed();
    }

    @Override
    public InetAddress getInetAddress() {
        return socket.getInetAddress();
    }

    @Override
    public int getPort() {
        return socket.getPort();
    }

    @Override
    public int getSoLinger() throws SocketException {
        return socket.getSoLinger();
    }

    @Override
    public int getSoTimeout() throws SocketException {
        return socket.getSoTimeout();
    }

    @Override
    public void setSoTimeout(int millis) throws SocketException {
        socket.setSoTimeout(millis);
    }

    @Override
    public boolean isInputShutdown() {
        return socket.isInputShutdown();
    }

    @Override
    public boolean isOutputShutdown() {
        return socket.isOutputShutdown();
    }

    @Override
    public void shutdownInput() throws IOException {
        socket.shutdownInput();
    }

    @Override
    public void shutdownOutput() throws IOException {
        socket.shutdownOutput();
    }
}
