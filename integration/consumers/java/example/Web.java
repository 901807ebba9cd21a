package example;

import dev.halfkey.Curve;
import dev.halfkey.KeySpec;
import dev.halfkey.client.SigningClient;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/** Serves TLS from Netty or Jetty as docs/jca.md says, and connects as a client that trusts only the split key. */
public final class Web {
    private static final String LOOPBACK = "127.0.0.1";

    private Web() {}

    public static void main(String[] args) throws Exception {
        try (SigningClient client = Client.enroll(Client.token())) {
            client.createKey("web", KeySpec.of(Curve.P256));
        }
        KeyStore store = Client.keyStore();
        if (args[0].equals("netty")) {
            netty(store, Client.PASSPHRASE);
        } else {
            jetty(store, Client.PASSPHRASE);
        }
    }

    private static void netty(KeyStore store, char[] passphrase) throws Exception {
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store, passphrase);
        // snippet: netty
        SslContext tls =
                SslContextBuilder.forServer(keys).sslProvider(SslProvider.JDK).build();
        // end snippet
        EventLoopGroup loops = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
        try {
            Channel listener = new ServerBootstrap()
                    .group(loops)
                    .channel(NioServerSocketChannel.class)
                    .childHandler(new ChannelInitializer<Channel>() {
                        @Override
                        protected void initChannel(Channel channel) {
                            channel.pipeline().addLast(tls.newHandler(channel.alloc()));
                        }
                    })
                    .bind(LOOPBACK, 0)
                    .sync()
                    .channel();
            connect(((InetSocketAddress) listener.localAddress()).getPort(), store);
        } finally {
            loops.shutdownGracefully();
        }
    }

    private static void jetty(KeyStore store, char[] passphrase) throws Exception {
        Path emptyFile = Files.createFile(Path.of("empty").toAbsolutePath());
        // snippet: jetty
        SslContextFactory.Server tls = new SslContextFactory.Server();
        tls.setKeyStoreType("Halfkey");
        tls.setKeyStorePath(emptyFile.toString());
        tls.setKeyStorePassword(new String(passphrase));
        // end snippet
        Server server = new Server();
        ServerConnector connector = new ServerConnector(server, tls);
        connector.setHost(LOOPBACK);
        server.addConnector(connector);
        try {
            server.start();
            connect(connector.getLocalPort(), store);
        } finally {
            server.stop();
        }
    }

    private static void connect(int port, KeyStore store) throws Exception {
        KeyStore trusted = KeyStore.getInstance("PKCS12");
        trusted.load(null, null);
        trusted.setCertificateEntry("web", store.getCertificate("web"));
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(trusted);
        SSLContext context = SSLContext.getInstance("TLSv1.3");
        context.init(null, trust.getTrustManagers(), null);
        try (SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket(LOOPBACK, port)) {
            socket.startHandshake();
            System.out.println(socket.getSession().getProtocol());
        }
    }
}
