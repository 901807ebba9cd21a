package dev.halfkey.e2e;

import static dev.halfkey.e2e.Signing.MESSAGE;
import static dev.halfkey.e2e.Signing.P256;
import static dev.halfkey.e2e.Signing.assertSigns;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import dev.halfkey.client.ClientOptions;
import dev.halfkey.client.SigningKey;
import dev.halfkey.client.spi.Connector;
import dev.halfkey.internal.codec.Address;
import dev.halfkey.testing.Expect;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ways of opening a connection: several addresses for one name, a resolver that stalls, and an HTTP proxy. */
class ConnectorTest {
    private static final Duration SOON = Duration.ofSeconds(20);

    @TempDir
    static Path folder;

    private static Rig rig;
    private static InetSocketAddress real;

    private final List<String> proxyRequests = new CopyOnWriteArrayList<>();

    @BeforeAll
    static void start() {
        rig = new Rig(folder);
        rig.client().createKey("k", P256);
        real = new InetSocketAddress(
                "127.0.0.1", Address.parse(rig.server().address()).port());
        Interceptor.redirect(rig.home(), "default", "signer.test:7443");
    }

    @AfterAll
    static void stop() {
        rig.close();
    }

    @Test
    void sign_earlierAddressesRefuseOrAreSilentOrHaveAnotherKey_usesTheLast() throws IOException {
        try (ServerSocket silent = listen();
                Rig other = new Rig(folder.resolve("other"))) {
            SocketAddress refusing;
            try (ServerSocket closed = listen()) {
                refusing = closed.getLocalSocketAddress();
            }
            List<InetSocketAddress> addresses = List.of(
                    (InetSocketAddress) refusing,
                    (InetSocketAddress) silent.getLocalSocketAddress(),
                    new InetSocketAddress(
                            "127.0.0.1", Address.parse(other.server().address()).port()),
                    real);
            SigningKey key = open(resolving(() -> addresses), ClientOptions.defaults());

            assertTimeoutPreemptively(SOON, () -> assertSigns(key));
        }
    }

    @Test
    void sign_resolverStalls_failsAtTheDeadlineAndAsksOnce() {
        CompletableFuture<List<InetSocketAddress>> answer = new CompletableFuture<>();
        AtomicInteger lookups = new AtomicInteger();
        Connector stalled = resolving(() -> {
            lookups.incrementAndGet();
            return answer.join();
        });
        SigningKey key = open(stalled, ClientOptions.defaults().withTimeout(Duration.ofMillis(700)));

        assertTimeoutPreemptively(SOON, () -> {
            assertThrows(SigningException.class, () -> key.sign(MESSAGE));
            Expect.error(ErrorCode.UNAVAILABLE, () -> key.sign(MESSAGE), "signer.test", "not resolved in time");
        });

        assertEquals(1, lookups.get());
        answer.complete(List.of());
    }

    @Test
    void sign_interruptedWhileTheResolverStalls_failsPromptlyAndKeepsTheFlag() {
        CompletableFuture<List<InetSocketAddress>> answer = new CompletableFuture<>();
        assertTimeoutPreemptively(SOON, () -> {
            Thread signer = Thread.currentThread();
            Connector stalled = resolving(() -> {
                signer.interrupt();
                return answer.join();
            });
            SigningKey key = open(stalled, ClientOptions.defaults());

            Expect.error(ErrorCode.UNAVAILABLE, () -> key.sign(MESSAGE), "Interrupted");

            assertTrue(Thread.interrupted());
        });
        answer.complete(List.of());
    }

    @Test
    void httpProxy_withCredentials_carriesASignatureAndResolvesTheName() throws IOException {
        try (ServerSocket proxy = proxy("HTTP/1.1 200 Connection established\r\nVia: test\r\n\r\n")) {
            Connector connector = Connector.httpProxy(address(proxy), "test", "123£".toCharArray());

            assertSigns(open(connector, ClientOptions.defaults()));
        }

        // The credentials and their encoding are the example of RFC 7617, section 2.1.
        assertEquals(
                List.of("CONNECT signer.test:7443 HTTP/1.1\r\nHost: signer.test:7443\r\n"
                        + "Proxy-Authorization: Basic dGVzdDoxMjPCow==\r\n\r\n"),
                proxyRequests);
    }

    @ParameterizedTest
    @CsvSource({
        "HTTP/1.1 407 Proxy Authentication Required, asks for credentials",
        "HTTP/1.0 403 Forbidden, status 403",
        "SSH-2.0-OpenSSH, does not answer as an HTTP proxy"
    })
    void httpProxy_refuses_saysWhyAtOnce(String answer, String reason) throws IOException {
        try (ServerSocket proxy = proxy(answer + "\r\n\r\n")) {
            SigningKey key = open(Connector.httpProxy(address(proxy)), ClientOptions.defaults());

            Expect.error(ErrorCode.UNAVAILABLE, () -> key.sign(MESSAGE), address(proxy), reason);
        }

        assertEquals(List.of("CONNECT signer.test:7443 HTTP/1.1\r\nHost: signer.test:7443\r\n\r\n"), proxyRequests);
    }

    @Test
    void httpProxy_badSettings_areRefusedWithoutRepeatingAPassword() {
        SigningException refusal =
                Expect.error(ErrorCode.BAD_INPUT, () -> Connector.httpProxy("http://me:hunter2@proxy:80"), "HOST:PORT");
        assertFalse(refusal.getMessage().contains("hunter2"));
        Expect.error(ErrorCode.BAD_INPUT, () -> Connector.httpProxy("127.0.0.1:1", "a:b", new char[0]), "colon");
        InetSocketAddress twoLines = InetSocketAddress.createUnresolved("a\r\nHeader: b", 1);
        assertThrows(
                SigningException.class, () -> Connector.httpProxy("127.0.0.1:1").connect(twoLines, SOON));
    }

    private static SigningKey open(Connector connector, ClientOptions options) {
        return rig.open(rig.home(), options.withConnector(connector)).key("k");
    }

    private static Connector resolving(Supplier<List<InetSocketAddress>> resolver) {
        return new Connector() {
            @Override
            public Socket connect(InetSocketAddress address, Duration timeout) throws IOException {
                return Connector.direct().connect(address, timeout);
            }

            @Override
            public List<InetSocketAddress> resolve(String host, int port) {
                return resolver.get();
            }
        };
    }

    private static ServerSocket listen() throws IOException {
        return new ServerSocket(0, 10, real.getAddress());
    }

    private static String address(ServerSocket listener) {
        return "127.0.0.1:" + listener.getLocalPort();
    }

    /** Starts a proxy that gives its first client this answer, and then joins it to the rig's server. */
    private ServerSocket proxy(String answer) throws IOException {
        ServerSocket listener = listen();
        Signing.background(new FutureTask<>(() -> {
            try (Socket client = listener.accept();
                    Socket server = new Socket(real.getAddress(), real.getPort())) {
                StringBuilder head = new StringBuilder();
                for (int next;
                        head.indexOf("\r\n\r\n") < 0
                                && (next = client.getInputStream().read()) >= 0; ) {
                    head.append((char) next);
                }
                proxyRequests.add(head.toString());
                client.getOutputStream().write(answer.getBytes(UTF_8));
                Signing.background(
                        new FutureTask<>(() -> server.getInputStream().transferTo(client.getOutputStream())));
                return client.getInputStream().transferTo(server.getOutputStream());
            }
        }));
        return listener;
    }
}
