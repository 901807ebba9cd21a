package dev.halfkey.server.internal.net;

import dev.halfkey.internal.codec.Address;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Serves {@code /metrics} and {@code /health} over plain HTTP, one request to a connection. */
@SuppressWarnings("FutureReturnValueIgnored")
public final class Monitor implements AutoCloseable {
    private static final int MAX_CONNECTIONS = 64;
    private static final int MAX_SECONDS = 10;

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Set<Channel> open = new LinkedHashSet<>();

    /** Apart from the request pool, so that an overloaded node can still say so. */
    private final ExecutorService threads = pool("halfkey-monitor");

    /** A health check can wait for the database, and metrics must not wait behind it. */
    private final ExecutorService healthThreads = pool("halfkey-health");

    /** Starts with the JVM's own figures. */
    public Monitor() {
        new JvmMemoryMetrics().bindTo(registry);
        new JvmThreadMetrics().bindTo(registry);
        new ProcessorMetrics().bindTo(registry);
        new UptimeMetrics().bindTo(registry);
    }

    /** Returns where to count. */
    public MeterRegistry registry() {
        return registry;
    }

    /** Starts serving on a listener's event loops, and returns the address with its real port. */
    public Address listen(Address address, Listener listener) {
        return listener.serve(address, channel -> accept(channel, listener));
    }

    @Override
    public void close() {
        threads.shutdownNow();
        healthThreads.shutdownNow();
        registry.close();
    }

    private void accept(SocketChannel channel, Listener listener) {
        Future<?> deadline = channel.eventLoop().schedule(() -> channel.close(), MAX_SECONDS, TimeUnit.SECONDS);
        synchronized (open) {
            open.add(channel);
            if (open.size() > MAX_CONNECTIONS) {
                Channel oldest = open.iterator().next();
                open.remove(oldest);
                oldest.close();
            }
        }
        channel.closeFuture().addListener(closed -> {
            deadline.cancel(false);
            synchronized (open) {
                open.remove(channel);
            }
        });
        channel.pipeline().addLast(new HttpServerCodec(), new SimpleChannelInboundHandler<HttpObject>() {
            private boolean asked;

            @Override
            protected void channelRead0(ChannelHandlerContext context, HttpObject message) {
                if (message instanceof HttpRequest request && !asked) {
                    asked = true;
                    ExecutorService executor = path(request).equals("/health") ? healthThreads : threads;
                    executor.execute(() ->
                            channel.writeAndFlush(answer(request, listener)).addListener(ChannelFutureListener.CLOSE));
                }
            }

            @Override
            public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
                channel.close();
            }
        });
    }

    private FullHttpResponse answer(HttpRequest request, Listener listener) {
        if (!request.method().equals(HttpMethod.GET) && !request.method().equals(HttpMethod.HEAD)) {
            return response(HttpResponseStatus.METHOD_NOT_ALLOWED, "Use GET.\n");
        }
        return switch (path(request)) {
            case "/metrics" -> response(HttpResponseStatus.OK, registry.scrape());
            case "/health" -> health(listener);
            default -> response(HttpResponseStatus.NOT_FOUND, "Try /metrics or /health.\n");
        };
    }

    private static String path(HttpRequest request) {
        return request.uri().split("\\?", 2)[0];
    }

    private static ExecutorService pool(String name) {
        return new ThreadPoolExecutor(
                2,
                2,
                0,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(MAX_CONNECTIONS),
                new DefaultThreadFactory(name, true));
    }

    private static FullHttpResponse health(Listener listener) {
        if (listener.isDraining()) {
            return response(HttpResponseStatus.SERVICE_UNAVAILABLE, "draining\n");
        }
        return listener.isHealthy()
                ? response(HttpResponseStatus.OK, "ok\n")
                : response(HttpResponseStatus.SERVICE_UNAVAILABLE, "database unavailable\n");
    }

    private static FullHttpResponse response(HttpResponseStatus status, String text) {
        byte[] body = text.getBytes(StandardCharsets.UTF_8);
        FullHttpResponse response =
                new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(body));
        response.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")
                .set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE)
                .setInt(HttpHeaderNames.CONTENT_LENGTH, body.length);
        return response;
    }
}
