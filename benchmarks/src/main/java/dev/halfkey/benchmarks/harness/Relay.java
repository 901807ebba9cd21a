package dev.halfkey.benchmarks.harness;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/**
 * Forwards TCP between two loopback ports with the delay and bandwidth of a link. It sees only TLS records, and models
 * neither loss, nor slow start, nor the TCP handshake, nor packet headers.
 */
public final class Relay implements AutoCloseable {
    /** Sees bytes just before they are delivered. */
    public interface Watcher {
        /** Sees nothing. */
        Watcher NONE = (toServer, bytes) -> {};

        /** Sees one piece of a stream. */
        void see(boolean toServer, int bytes);
    }

    /** Empty bytes end the stream. */
    private record Piece(long due, byte[] bytes) {}

    private interface Task {
        void run() throws IOException, InterruptedException;
    }

    private static final int PIECE_BYTES = 16 << 10;
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final ServerSocket listener = new ServerSocket(0, 0, LOOPBACK);
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private volatile LinkProfile link;
    private volatile Watcher watcher = Watcher.NONE;

    /** Starts to relay to a port on loopback. */
    public Relay(int serverPort, LinkProfile link) throws IOException {
        this.link = link;
        start(() -> {
            while (!listener.isClosed()) {
                Socket client = keep(listener.accept());
                Socket server = keep(new Socket(LOOPBACK, serverPort));
                forward(client, server, true);
                forward(server, client, false);
            }
        });
    }

    /** Returns the port that clients connect to. */
    public int port() {
        return listener.getLocalPort();
    }

    /** Changes the link, for open connections too. */
    public void use(LinkProfile newLink) {
        link = newLink;
    }

    /** Replaces the watcher. */
    public void watch(Watcher newWatcher) {
        watcher = newWatcher;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    private Socket keep(Socket socket) throws IOException {
        sockets.add(socket);
        socket.setTcpNoDelay(true);
        return socket;
    }

    /** One thread stamps bytes as they come and another delivers them, so that delays overlap as on a real line. */
    private void forward(Socket from, Socket to, boolean toServer) {
        BlockingQueue<Piece> line = new LinkedBlockingQueue<>();
        start(() -> {
            try {
                stamp(from.getInputStream(), line, toServer);
            } finally {
                line.add(new Piece(0, new byte[0]));
            }
        });
        start(() -> {
            try (to) {
                for (Piece piece = line.take(); piece.bytes.length > 0; piece = line.take()) {
                    while (piece.due - System.nanoTime() > 0) {
                        LockSupport.parkNanos(piece.due - System.nanoTime());
                    }
                    watcher.see(toServer, piece.bytes.length);
                    to.getOutputStream().write(piece.bytes);
                }
            }
        });
    }

    private void stamp(InputStream in, BlockingQueue<Piece> line, boolean toServer) throws IOException {
        byte[] buffer = new byte[PIECE_BYTES];
        LinkProfile paced = link;
        Pacer pacer = paced.pacer(toServer);
        for (int count = in.read(buffer); count > 0; count = in.read(buffer)) {
            if (!paced.equals(link)) {
                paced = link;
                pacer = paced.pacer(toServer);
            }
            line.add(new Piece(pacer.arrival(System.nanoTime(), count), Arrays.copyOf(buffer, count)));
        }
    }

    private static void start(Task task) {
        Thread thread = new Thread(
                () -> {
                    try {
                        task.run();
                    } catch (IOException | InterruptedException e) {
                        // A socket has closed. If that was not meant, the client reports it.
                    }
                },
                "relay");
        thread.setDaemon(true);
        thread.start();
    }
}
