package dev.halfkey.server.internal.net;

import dev.halfkey.internal.codec.Wire;
import dev.halfkey.internal.identity.Pin;
import dev.halfkey.proto.wire.Error.Code;
import dev.halfkey.proto.wire.Request;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.server.internal.runtime.Limits;
import dev.halfkey.server.internal.runtime.Metrics;
import dev.halfkey.server.internal.runtime.Quota;
import dev.halfkey.server.internal.runtime.Refusal;
import dev.halfkey.server.internal.session.ClientSession;
import dev.halfkey.server.internal.session.Node;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries one connection's requests and answers, and holds the peer to its turn and its deadlines. */
@SuppressWarnings("FutureReturnValueIgnored")
final class ClientConnection extends SimpleChannelInboundHandler<ByteBuf>
        implements ClientSession.Replies, OpenConnections.Connection {
    private static final Logger LOG = LoggerFactory.getLogger(ClientConnection.class);

    private enum State {
        IDLE,
        READING,
        WORKING,
        WRITING,
        /** The last answer is sent. Input is read and dropped, because closing on it could destroy that answer. */
        LINGERING
    }

    private final Channel channel;
    private final Node node;
    private final Limits limits;
    private final Metrics metrics;
    private final FrameReader frames;
    private final OpenConnections connections;
    private final StrangerLog strangerLog;
    private final long opened = System.nanoTime();
    private @Nullable ClientSession session;
    private @Nullable Future<?> watchdog;

    /** Logs the peer as a stranger, given the reason. Null before the handshake, and once it has been used. */
    private @Nullable Consumer<String> strangerReport;

    private State state = State.IDLE;
    private long since = opened;
    private boolean stranger = true;
    private boolean gone;
    private int answerBytes;

    /** When a request last succeeded. Refusals do not keep a connection alive, or a revoked client could hold it. */
    private long served = opened;

    ClientConnection(
            Channel channel,
            Node node,
            Limits limits,
            Metrics metrics,
            Quota buffers,
            OpenConnections connections,
            StrangerLog strangerLog) {
        this.channel = channel;
        this.node = node;
        this.limits = limits;
        this.metrics = metrics;
        this.frames = new FrameReader(buffers);
        this.connections = connections;
        this.strangerLog = strangerLog;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        long period = watchPeriod().toNanos();
        watchdog = channel.eventLoop().scheduleAtFixedRate(this::watch, period, period, TimeUnit.NANOSECONDS);
        connections.opened(this);
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event)
            throws IOException, CertificateException {
        if (event instanceof SslHandshakeCompletionEvent handshake && handshake.isSuccess() && session == null) {
            SslHandler tls = context.pipeline().get(SslHandler.class);
            Pin peer = Pin.of(tls.engine().getSession().getPeerCertificates()[0]);
            String address = String.valueOf(channel.remoteAddress());
            String source = channel.remoteAddress() instanceof InetSocketAddress from
                    ? NetUtil.toAddressString(from.getAddress())
                    : "";
            session = node.session(peer, source, this);
            strangerReport = why -> strangerLog.connected(address, peer, why);
        }
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf input) {
        while (input.isReadable() && state != State.LINGERING) {
            if (state == State.WORKING || state == State.WRITING || session == null) {
                drop("out_of_turn");
                return;
            }
            if (state == State.IDLE) {
                enter(State.READING);
            }
            int limit = stranger ? Wire.MAX_ANONYMOUS_FRAME_BYTES : Wire.MAX_FRAME_BYTES;
            FrameReader.Progress progress =
                    frames.read(input, limit, session.peer().client().orElse(""));
            if (progress == FrameReader.Progress.OVERSIZED) {
                enter(State.LINGERING);
                session.reject(oversized(session), true);
            } else if (progress == FrameReader.Progress.COMPLETE) {
                endFrame(session);
            }
        }
    }

    /** TLS answers each key update by itself, out of turn, so a peer that never reads could pile those answers up. */
    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        if (channel.isActive() && channel.bytesBeforeWritable() > 2L * answerBytes) {
            drop("slow");
        }
    }

    @Override
    public void send(Response response, boolean last) {
        byte[] body = response.toByteArray();
        ByteBuf bytes = Unpooled.wrappedBuffer(ByteBuffer.allocate(Wire.PREFIX_BYTES + body.length)
                .putInt(body.length)
                .put(body)
                .array());
        try {
            channel.eventLoop().execute(() -> write(bytes, !response.hasError(), last));
        } catch (RejectedExecutionException stopped) {
            LOG.debug("The server stopped before an answer to {}", channel.remoteAddress());
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        if (watchdog != null) {
            watchdog.cancel(false);
        }
        if (session != null) {
            reportStranger(session);
            session.close();
        }
        gone = true;
        frames.take();
        // A request that waits for a worker keeps its frame, so hanging up must not free its part of the quota.
        if (state != State.WORKING) {
            frames.releaseAll();
        }
        connections.closed(this);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        // The text of a TLS error can quote the peer's bytes.
        LOG.debug(
                "Closing {} after {}", channel.remoteAddress(), cause.getClass().getName());
        drop("error");
    }

    @Override
    public void drop(String reason) {
        if (channel.isActive()) {
            metrics.dropped(reason);
        }
        channel.close();
    }

    @Override
    public void drain() {
        channel.eventLoop().execute(() -> {
            if (state == State.LINGERING || (state == State.IDLE && (session == null || !session.isInRun()))) {
                channel.close();
            }
        });
    }

    private Refusal oversized(ClientSession current) {
        if (!stranger) {
            return new Refusal(Code.BAD_REQUEST, "The request is over the frame limit of 5 MiB.");
        }
        return new Refusal(
                current.peer().isGreeted() ? Code.REFUSED : Code.BAD_REQUEST,
                "This client is revoked or not enrolled, and over the frame limit of 4 KiB that applies until it is."
                        + " Ask the server's operator for a token.");
    }

    private void endFrame(ClientSession current) {
        byte[] whole = frames.take();
        enter(State.WORKING);
        if (whole == null) {
            current.reject(Refusal.busy("buffered bytes"), false);
            return;
        }
        Request request;
        try {
            request = RequestParser.parse(whole);
        } catch (Refusal malformed) {
            current.reject(malformed, stranger);
            return;
        }
        if (!request.hasNext()) {
            frames.releaseAllBut(whole);
        }
        current.handle(request);
    }

    private void write(ByteBuf bytes, boolean success, boolean last) {
        if (gone) {
            frames.releaseAll();
            return;
        }
        answerBytes = bytes.readableBytes();
        if (success) {
            served = System.nanoTime();
        }
        ClientSession current = Objects.requireNonNull(session);
        if (!success) {
            reportStranger(current);
        }
        if (!current.isInRun()) {
            frames.releaseAll();
        }
        if (stranger && current.peer().client().isPresent()) {
            stranger = false;
            connections.identified(this);
        }
        boolean lingering = state == State.LINGERING;
        if (!lingering) {
            enter(State.WRITING);
        }
        // The turn passes only when the answer has left, so a peer that never reads cannot pile answers up.
        channel.writeAndFlush(bytes).addListener(written -> {
            if (lingering && written.isSuccess()) {
                channel.pipeline().get(SslHandler.class).closeOutbound();
            } else if (last || !written.isSuccess() || (connections.isClosing() && !current.isInRun())) {
                channel.close();
            } else {
                enter(State.IDLE);
            }
        });
    }

    /** Waits for a refusal or the end of the connection, since every new client is a stranger until it enrols. */
    private void reportStranger(ClientSession current) {
        String why = current.peer().whyStranger();
        if (strangerReport != null && !why.isEmpty()) {
            strangerReport.accept(why);
            strangerReport = null;
        }
    }

    private void watch() {
        long now = System.nanoTime();
        long frameNanos = limits.frameTimeout().toNanos();
        if (state == State.WORKING) {
            return;
        }
        if (stranger && now - opened > frameNanos) {
            drop("not_enrolled");
        } else if (state != State.IDLE && now - since > frameNanos) {
            drop("slow");
        } else if (state == State.IDLE && now - served > limits.idleTimeout().toNanos()) {
            drop("idle");
        } else if (session != null) {
            session.expire();
        }
    }

    private void enter(State next) {
        state = next;
        since = System.nanoTime();
    }

    /** Returns how often the connection looks at its deadlines. */
    private Duration watchPeriod() {
        Duration shortest =
                Collections.min(List.of(limits.idleTimeout(), limits.frameTimeout(), limits.ticketLifetime()));
        return Collections.max(List.of(shortest.dividedBy(8), Duration.ofMillis(10)));
    }
}
