package dev.halfkey.e2e;

import dev.halfkey.client.ClientOptions;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;

/** A socket that calls a test back before each read and when it is closed. */
final class WatchedSocket extends Socket {
    /** Runs before a read from the stream. */
    interface BeforeRead {
        void run(InputStream stream) throws IOException;
    }

    private final BeforeRead beforeRead;
    private final Runnable onClose;

    private WatchedSocket(BeforeRead beforeRead, Runnable onClose) {
        this.beforeRead = beforeRead;
        this.onClose = onClose;
    }

    static ClientOptions options(BeforeRead beforeRead, Runnable onClose) {
        return ClientOptions.defaults().withConnector((address, timeout) -> {
            Socket socket = new WatchedSocket(beforeRead, onClose);
            socket.connect(address);
            return socket;
        });
    }

    @Override
    public InputStream getInputStream() throws IOException {
        return new FilterInputStream(super.getInputStream()) {
            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                beforeRead.run(in);
                return in.read(bytes, offset, length);
            }
        };
    }

    @Override
    public synchronized void close() throws IOException {
        super.close();
        onClose.run();
    }
}
