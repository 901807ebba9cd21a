package dev.halfkey.server.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A loopback TCP relay that can forget its flows, as a balancer or a NAT does with idle ones. A forgotten flow stays
 * open at both ends and carries nothing more, not even a close. New connections work.
 */
public final class ForgetfulRelay implements AutoCloseable {
    private static final class Flow {
        final Socket front;
        final Socket back = new Socket();
        volatile boolean forgotten;

        Flow(Socket front) {
            this.front = front;
        }

        void close() {
            closeQuietly(front);
            closeQuietly(back);
        }
    }

    private final ServerSocket listener;
    private final List<Flow> flows = new CopyOnWriteArrayList<>();
    private final AtomicLong chunksSent = new AtomicLong();
    private volatile int targetPort;

    /** Listens on a free port of 127.0.0.1, and relays to {@code targetPort} there. */
    public ForgetfulRelay(int targetPort) throws IOException {
        this.targetPort = targetPort;
        listener = new ServerSocket(0, 128, InetAddress.getByName("127.0.0.1"));
        start(this::accept);
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Sends later connections to another port. */
    public void relayTo(int port) {
        targetPort = port;
    }

    /** Silently forgets every present flow. */
    public void forgetFlows() {
        flows.forEach(flow -> flow.forgotten = true);
    }

    /** Returns how many connections have been accepted. */
    public int accepted() {
        return flows.size();
    }

    /** Returns how many reads from clients have been passed on. A short request that awaits its answer is one. */
    public long chunksSent() {
        return chunksSent.get();
    }

    @Override
    public void close() {
        closeQuietly(listener);
        flows.forEach(Flow::close);
    }

    private void accept() {
        try {
            while (true) {
                Flow flow = new Flow(listener.accept());
                flows.add(flow);
                start(() -> relay(flow));
            }
        } catch (IOException closed) {
            flows.forEach(Flow::close);
        }
    }

    private void relay(Flow flow) {
        try {
            flow.back.connect(new InetSocketAddress(listener.getInetAddress(), targetPort));
            flow.back.setTcpNoDelay(true);
            flow.front.setTcpNoDelay(true);
        } catch (IOException targetIsDown) {
            flow.close();
            return;
        }
        start(() -> copy(flow, flow.back, flow.front, new AtomicLong()));
        copy(flow, flow.front, flow.back, chunksSent);
    }

    private static void copy(Flow flow, Socket from, Socket to, AtomicLong chunks) {
        byte[] buffer = new byte[32 * 1024];
        try {
            for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
                if (!flow.forgotten) {
                    chunks.incrementAndGet();
                    to.getOutputStream().write(buffer, 0, count);
                }
            }
        } catch (IOException ended) {
            // A reset ends the flow as a close does.
        }
        if (!flow.forgotten) {
            flow.close();
        }
    }

    private static void start(Runnable task) {
        Thread thread = new Thread(task, "forgetful-relay");
        thread.setDaemon(true);
        thread.start();
    }

    private static void closeQuietly(AutoCloseable closeable) {
        try {
            closeable.close();
        } catch (Exception alreadyClosed) {
            // Nothing is left to release.
        }
    }
}
