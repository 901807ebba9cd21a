package dev.halfkey.client.internal.net;

import dev.halfkey.ErrorCode;
import dev.halfkey.internal.codec.Address;
import dev.halfkey.internal.codec.Wire;
import dev.halfkey.internal.identity.PinnedTls;
import dev.halfkey.proto.wire.Hello;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.shaded.protobuf.CodedInputStream;
import dev.halfkey.shaded.protobuf.CodedOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/** One TLS connection, used by one thread at a time for one request at a time. Any thread may close it. */
public final class Connection {
    private final String server;
    private final Address address;
    private final Socket socket = new Socket();
    private final Session session = new Session();
    private @Nullable SSLSocket tls;
    private volatile @Nullable Call waiting;

    Connection(String server, Address address) {
        this.server = server;
        this.address = address;
    }

    /** Returns the setups and tickets that live and die with this connection. */
    public Session session() {
        return session;
    }

    /** Sends a request and returns its response, unless that is an error. */
    public Response send(Request request, Call call) throws Failure {
        Response response;
        waiting = call;
        try {
            write(request, call);
            response = read(call);
        } catch (IOException e) {
            close();
            throw call.nanosLeft() <= 0
                    ? timedOut(e)
                    : Failure.lost("Lost the connection to " + this + ". Check that it is running, and retry.", e);
        } finally {
            waiting = null;
        }
        if (response.hasError()) {
            throw Failure.answered(server, response.getError());
        }
        return response;
    }

    @Override
    public String toString() {
        return "server '" + server + "' at " + address;
    }

    void open(SSLContext context, Call call) throws Failure {
        waiting = call;
        try {
            socket.setTcpNoDelay(true);
            long millis = Math.min(TimeUnit.NANOSECONDS.toMillis(call.nanosLeft()), Integer.MAX_VALUE);
            socket.connect(new InetSocketAddress(address.host(), address.port()), (int) Math.max(1, millis));
            tls = (SSLSocket) context.getSocketFactory().createSocket(socket, null, address.port(), true);
            tls.setSSLParameters(PinnedTls.parameters());
            tls.startHandshake();
        } catch (IOException e) {
            boolean connected = socket.isConnected();
            close();
            throw unreachable(e, connected, call);
        }
        Hello offer = Hello.newBuilder().addVersions(Wire.VERSION).build();
        if (!send(Request.newBuilder().setHello(offer).build(), call)
                .getHello()
                .getVersionsList()
                .equals(offer.getVersionsList())) {
            throw Failure.of(
                    ErrorCode.BAD_INPUT, "The " + this + " speaks another protocol version. Upgrade Halfkey.", null);
        }
    }

    /** A socket has no timeout for writes, nor for a reply that trickles in, so a watchdog calls this. */
    void closeIfOverdue() {
        Call call = waiting;
        if (call != null && call.nanosLeft() <= 0) {
            close();
        }
    }

    boolean isClosed() {
        return socket.isClosed();
    }

    /** Closes the socket beneath TLS, which never blocks and wakes a thread that is blocked on it. */
    void close() {
        try {
            socket.close();
        } catch (IOException e) {
            // The socket is unusable either way.
        }
    }

    private void write(Request request, Call call) throws IOException {
        int size = request.getSerializedSize();
        byte[] frame = new byte[Wire.PREFIX_BYTES + size];
        ByteBuffer.wrap(frame).putInt(size);
        request.writeTo(CodedOutputStream.newInstance(frame, Wire.PREFIX_BYTES, size));
        Objects.requireNonNull(tls).getOutputStream().write(frame);
        call.countSent(frame.length);
    }

    private Response read(Call call) throws IOException {
        DataInputStream in = new DataInputStream(Objects.requireNonNull(tls).getInputStream());
        byte[] prefix = new byte[Wire.PREFIX_BYTES];
        in.readFully(prefix);
        int size = ByteBuffer.wrap(prefix).getInt();
        if (size < 0 || size > Wire.MAX_FRAME_BYTES) {
            throw new IOException("A frame is over the frame limit");
        }
        byte[] frame = new byte[size];
        in.readFully(frame);
        call.countReply(prefix.length + size);
        return Response.parseFrom(CodedInputStream.newInstance(frame));
    }

    private Failure unreachable(IOException e, boolean connected, Call call) {
        for (Throwable cause = e; cause != null; cause = cause.getCause()) {
            if (cause instanceof PinnedTls.WrongPin) {
                return Failure.of(
                        ErrorCode.DISTRUSTED,
                        "The " + this + " has the wrong key, so nothing was sent to it. Check the address, and that the"
                                + " server runs with its own --dir.",
                        e);
            }
        }
        if (call.nanosLeft() <= 0) {
            return timedOut(e);
        }
        String reason = e instanceof UnknownHostException ? "unknown host" : e.getMessage();
        String message = "Cannot reach " + this + " (" + reason + "). Check that it is running, and retry.";
        // A balancer accepts a connection before it finds that the node behind it is down.
        return connected ? Failure.lost(message, e) : Failure.of(ErrorCode.UNAVAILABLE, message, e);
    }

    private Failure timedOut(IOException e) {
        return Failure.of(ErrorCode.UNAVAILABLE, "The " + this + " did not answer in time. Check it, and retry.", e);
    }
}
