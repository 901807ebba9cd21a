package dev.halfkey.benchmarks.harness;

import dev.halfkey.internal.identity.Identity;
import dev.halfkey.internal.identity.PinnedTls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.List;

/** The other end of {@link TlsExchange}, with the same kind of key as a Halfkey server. */
public final class TlsEcho implements AutoCloseable {
    private final ServerSocket listener;
    private final Path certificate;

    /** Starts to listen on loopback. */
    public TlsEcho(Path folder) throws IOException {
        Identity identity = Identity.generate(new SecureRandom());
        certificate = Files.write(
                folder.resolve("certificate"),
                identity.stored().getCertificate().toByteArray());
        listener = PinnedTls.context(identity, pin -> false)
                .getServerSocketFactory()
                .createServerSocket(0, 0, InetAddress.getLoopbackAddress());
        Thread thread = new Thread(this::serve, "tls-echo");
        thread.setDaemon(true);
        thread.start();
    }

    /** Returns the command that makes one exchange with this server from a new JVM. */
    public List<String> client(List<String> flags) {
        return Workspace.java(
                flags, TlsExchange.class.getName(), Integer.toString(listener.getLocalPort()), certificate.toString());
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private void serve() {
        while (!listener.isClosed()) {
            try (Socket socket = listener.accept()) {
                socket.setTcpNoDelay(true);
                socket.getOutputStream().write(socket.getInputStream().read());
            } catch (IOException e) {
                // The client reports a failed exchange.
            }
        }
    }
}
