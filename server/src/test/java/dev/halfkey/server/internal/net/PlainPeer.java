package dev.halfkey.server.internal.net;

import dev.halfkey.internal.codec.Wire;
import dev.halfkey.internal.identity.Identity;
import dev.halfkey.internal.identity.PinnedTls;
import dev.halfkey.proto.wire.Response;
import dev.halfkey.shaded.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.channel.local.LocalChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;

/** The far end of a real connection, joined to it just above TLS: there is no socket and no new handshake. */
public final class PlainPeer extends ChannelOutboundHandlerAdapter implements AutoCloseable {
    private final Channel channel = new LocalChannel();
    private final BlockingQueue<Optional<Response>> answers = new LinkedBlockingQueue<>();
    private final ChannelHandlerContext context;

    /** Connects as the peer whose key an engine from {@link #handshake} has seen. */
    public PlainPeer(Listener listener, EventLoopGroup localLoop, SSLEngine proved) throws Exception {
        SslHandler unused = new SslHandler(SSLContext.getDefault().createSSLEngine()) {
            @Override
            public SSLEngine engine() {
                return proved;
            }

            @Override
            public ChannelFuture closeOutbound() {
                return channel.newSucceededFuture();
            }
        };
        channel.pipeline().addLast(unused, this, listener.connection(channel));
        localLoop.register(channel).sync();
        context = channel.pipeline().context(this);
        context.fireChannelActive().fireUserEventTriggered(SslHandshakeCompletionEvent.SUCCESS);
    }

    /** Returns a server's engine after a handshake in memory. */
    public static SSLEngine handshake(Identity client, Identity server) {
        SSLEngine proved = engine(server, false);
        EmbeddedChannel near = new EmbeddedChannel(new SslHandler(engine(client, true)));
        EmbeddedChannel far = new EmbeddedChannel(new SslHandler(proved));
        while (!near.outboundMessages().isEmpty()) {
            far.writeInbound(near.<ByteBuf>readOutbound());
            while (!far.outboundMessages().isEmpty()) {
                near.writeInbound(far.<ByteBuf>readOutbound());
            }
        }
        return proved;
    }

    /** Returns how much of the buffer quota a listener has lent, once its requests have had time to end. */
    public static long bufferedBytes(Listener listener) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(20);
        while (listener.buffers.used() != 0 && System.nanoTime() < deadline) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        }
        return listener.buffers.used();
    }

    /** Delivers bytes as one read. */
    public void send(ByteString bytes) {
        context.fireChannelRead(Unpooled.wrappedBuffer(bytes.toByteArray()));
    }

    /** Waits for a response, or for the server to hang up, and for the connection to act on having sent it. */
    public Optional<Response> receive() throws InterruptedException {
        Optional<Response> answer = answers.poll(20, TimeUnit.SECONDS);
        if (answer == null) {
            throw new AssertionError("The server neither answered nor hung up");
        }
        channel.eventLoop().submit(() -> {}).sync();
        return answer;
    }

    /** Tells whether the server has hung up. */
    public boolean isClosed() {
        return answers.contains(Optional.empty());
    }

    @Override
    public void write(ChannelHandlerContext unused, Object frame, ChannelPromise promise) throws IOException {
        answers.add(Optional.of(Response.parseFrom(
                ((ByteBuf) frame).skipBytes(Wire.PREFIX_BYTES).nioBuffer())));
        promise.setSuccess();
    }

    @Override
    public void flush(ChannelHandlerContext unused) {}

    @Override
    public void close(ChannelHandlerContext unused, ChannelPromise promise) {
        answers.add(Optional.empty());
        promise.setSuccess();
    }

    @Override
    public void close() {
        channel.eventLoop()
                .submit(() -> {
                    context.fireChannelInactive();
                    channel.unsafe().close(channel.voidPromise());
                })
                .syncUninterruptibly();
    }

    private static SSLEngine engine(Identity identity, boolean client) {
        SSLEngine engine = PinnedTls.context(identity, pin -> true).createSSLEngine();
        engine.setUseClientMode(client);
        engine.setSSLParameters(PinnedTls.parameters());
        return engine;
    }
}
