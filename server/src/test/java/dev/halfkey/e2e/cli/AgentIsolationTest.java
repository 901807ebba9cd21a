package dev.halfkey.e2e.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Misuses some listeners of a real agent process, and expects the others to go on serving. */
@Tag("heavy")
@Timeout(300)
class AgentIsolationTest extends WithServer {
    private static final String HEADERS = " HTTP/1.1\r\nX-Vault-Token: " + WithHttpAgent.TOKEN + "\r\n";
    private static final byte[] HTTP_LIST = ("LIST /v1/transit/keys" + HEADERS + "\r\n").getBytes(UTF_8);
    private static final byte[] SSH_LIST = HexFormat.of().parseHex("000000010b");

    private final List<SocketChannel> opened = new ArrayList<>();
    private Process agent;
    private SocketAddress http;

    @BeforeAll
    void startAgent() throws IOException {
        cli.write("token", WithHttpAgent.TOKEN);
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Xmx256m",
                "-cp",
                System.getProperty("java.class.path"),
                "dev.halfkey.cli.Main"));
        command.addAll(List.of(cli.arguments(
                "agent --socket ./socket --ssh ./ssh --pkcs11 ./pkcs11 --http 127.0.0.1:0 --token-file ./token")));
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectError(folder.resolve("log").toFile());
        builder.environment().putAll(cli.environment());
        agent = builder.start();
        assertEquals("ready", agent.inputReader().readLine());
        http = new InetSocketAddress("127.0.0.1", Integer.parseInt(log().strip().replaceAll("(?s).*:", "")));
    }

    @AfterEach
    void hangUp() throws IOException {
        for (SocketChannel channel : opened) {
            channel.close();
        }
        opened.clear();
        assertFalse(log().contains("nternal error") || log().contains("Exception"), log());
    }

    @AfterAll
    void terminate_removesTheSockets() throws InterruptedException {
        agent.destroy();
        assertEquals(143, agent.waitFor());
        assertFalse(Files.exists(folder.resolve("socket")) || Files.exists(folder.resolve("ssh")));
    }

    @Test
    void malformedFrames_closeOnlyTheirConnections() throws Exception {
        for (SocketAddress listener : List.of(socket("socket"), socket("ssh"), socket("pkcs11"), http)) {
            awaitClose(send(listener, HexFormat.of().parseHex("ff".repeat(32) + "0d0a0d0a")));
        }
        awaitClose(send(http, ("GET /" + HEADERS + "Padding: " + "a".repeat(17_000) + "\r\n\r\n").getBytes(UTF_8)));

        assertSigns();
        awaitServing(socket("ssh"), SSH_LIST);
        awaitServing(http, HTTP_LIST);
    }

    @Test
    void floodOfConnections_isRefusedAtTheLimit_andPasses() throws Exception {
        for (SocketAddress listener : List.of(socket("ssh"), http)) {
            for (int i = 0; i < 256; i++) {
                send(listener, new byte[0]);
            }
            assertFalse(isServing(listener, listener == http ? HTTP_LIST : SSH_LIST));
        }

        assertSigns();

        hangUp();
        awaitServing(socket("ssh"), SSH_LIST);
        awaitServing(http, HTTP_LIST);
    }

    @Test
    void floodOfSignatures_isServedInTurn() throws Exception {
        byte[] sign = ("POST /v1/transit/sign/release" + HEADERS + "Content-Length: 12\r\n\r\n{\"input\":\"\"}")
                .getBytes(UTF_8);
        List<SocketChannel> flood = new ArrayList<>();
        for (int i = 0; i < 64; i++) {
            flood.add(send(http, sign));
        }

        assertSigns();

        for (SocketChannel channel : flood) {
            assertEquals("HTTP/1.1 200", status(channel));
        }
    }

    @Test
    void floodOfLargeRequests_isRefusedBeyondTheBudget() throws Exception {
        for (int i = 0; i < 14; i++) {
            send(socket("socket"), ByteBuffer.allocate(4).putInt(5 << 20).array());
        }
        while (!log().contains("too many large requests")) {
            Thread.sleep(50);
        }

        assertSigns();
    }

    @Test
    void slowReadersAndWriters_areDropped() throws Exception {
        List<SocketChannel> unfinished = List.of(
                send(socket("socket"), new byte[2]),
                send(http, "GET /v1".getBytes(UTF_8)),
                send(http, ("POST /eth" + HEADERS + "Content-Length: 2\r\n\r\n{").getBytes(UTF_8)));
        String call = "{\"method\":\"\",\"id\":\"" + "a".repeat(200_000) + "\"}";
        byte[] echo = ("POST /eth" + HEADERS + "Content-Length: " + call.length() + "\r\n\r\n" + call).getBytes(UTF_8);
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            List<Future<?>> deaf = List.of(
                    threads.submit(neverReading(socket("ssh"), SSH_LIST)), threads.submit(neverReading(http, echo)));

            assertSigns();

            for (Future<?> peer : deaf) {
                peer.get();
            }
        } finally {
            threads.shutdownNow();
        }
        unfinished.forEach(AgentIsolationTest::awaitClose);
        assertTrue(log().contains("ssh: Closed a connection that took over 10 s"), log());
        awaitServing(http, HTTP_LIST);
    }

    /** Asks until the buffers are full, and expects the agent to end that. */
    private Callable<IOException> neverReading(SocketAddress listener, byte[] request) throws IOException {
        SocketChannel channel = send(listener, request);
        return () -> assertThrows(IOException.class, () -> {
            for (int i = 0; i < 1_000_000; i++) {
                channel.write(ByteBuffer.wrap(request));
            }
        });
    }

    private void assertSigns() {
        cli.with("HALFKEY_AGENT", folder.resolve("socket").toString())
                .run("sign release ./message --out ./message.sig")
                .ok();
        cli.run("pubkey release --out ./release.pem").ok();
        cli.run("verify ./message --pubkey ./release.pem --signature ./message.sig")
                .ok();
    }

    private static boolean isServing(SocketAddress listener, byte[] request) {
        try (SocketChannel channel = SocketChannel.open(listener)) {
            channel.write(ByteBuffer.wrap(request));
            String answer = status(channel);
            return answer.equals("HTTP/1.1 200") || answer.startsWith("\f", 4);
        } catch (IOException closed) {
            return false;
        }
    }

    private static void awaitServing(SocketAddress listener, byte[] request) throws InterruptedException {
        while (!isServing(listener, request)) {
            Thread.sleep(50);
        }
    }

    private static String status(SocketChannel channel) throws IOException {
        return new String(Channels.newInputStream(channel).readNBytes(12), UTF_8);
    }

    private static void awaitClose(SocketChannel channel) {
        try {
            assertFalse(new String(Channels.newInputStream(channel).readAllBytes(), UTF_8).startsWith("HTTP/1.1 200"));
        } catch (IOException reset) {
            // The agent closed it with input unread.
        }
    }

    private SocketChannel send(SocketAddress listener, byte[] bytes) throws IOException {
        SocketChannel channel = SocketChannel.open(listener);
        opened.add(channel);
        channel.write(ByteBuffer.wrap(bytes));
        return channel;
    }

    private SocketAddress socket(String name) {
        return UnixDomainSocketAddress.of(folder.resolve(name));
    }

    private String log() throws IOException {
        return Files.readString(folder.resolve("log"));
    }
}
