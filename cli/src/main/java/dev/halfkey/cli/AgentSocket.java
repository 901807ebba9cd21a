package dev.halfkey.cli;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** A Unix socket for its owner alone, which carries length-prefixed requests and answers. */
final class AgentSocket implements AutoCloseable {
    /** As in OpenSSH's agent. */
    private static final int MAX_MESSAGE_BYTES = 256 << 10;

    private static final int MAX_CONNECTIONS = 256;
    private static final int FILE_TYPE = 0xf000;
    private static final int SOCKET = 0xc000;

    private final Path path;
    private final ServerSocketChannel listener;

    private AgentSocket(Path path, ServerSocketChannel listener) {
        this.path = path;
        this.listener = listener;
    }

    /** Refuses a path that holds anything but the socket of an agent that has died. */
    static void checkFree(Path path) {
        if (!path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            throw Subcommand.bad("The SSH agent needs a Unix system. On Windows, run it under WSL.");
        }
        if (path.getParent() == null || !Files.isDirectory(path.getParent())) {
            throw Subcommand.bad("There is no folder for the socket " + path + ". Create it first.");
        }
        if (Files.exists(path, LinkOption.NOFOLLOW_LINKS) && !isDead(path)) {
            throw new SigningException(
                    ErrorCode.ALREADY_EXISTS, path + " is a file or a socket in use. Choose another --socket.");
        }
    }

    /** Whoever connects can sign, and the JDK binds under the umask. So the socket starts out in a private folder. */
    static AgentSocket bind(Path path) throws IOException {
        // The name is short because a socket's path may have only about 100 bytes.
        Path folder = path.resolveSibling(
                "." + Integer.toString(ThreadLocalRandom.current().nextInt(1 << 30), 36));
        Files.createDirectory(
                folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        Path hidden = folder.resolve("s");
        ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            listener.bind(UnixDomainSocketAddress.of(hidden));
            Files.setPosixFilePermissions(hidden, PosixFilePermissions.fromString("rw-------"));
            if (isDead(path)) {
                Files.delete(path);
            }
            Files.move(hidden, path);
            return new AgentSocket(path, listener);
        } catch (IOException e) {
            listener.close();
            throw e;
        } finally {
            Files.deleteIfExists(hidden);
            Files.delete(folder);
        }
    }

    /** Serves until the socket is closed or the thread is interrupted. */
    void serve(Function<ByteBuffer, byte[]> answerer) throws IOException {
        ExecutorService threads =
                new ThreadPoolExecutor(0, MAX_CONNECTIONS, 1, TimeUnit.MINUTES, new SynchronousQueue<>());
        try {
            while (true) {
                SocketChannel connection = listener.accept();
                try {
                    threads.execute(() -> converse(connection, answerer));
                } catch (RejectedExecutionException e) {
                    connection.close();
                }
            }
        } catch (ClosedChannelException e) {
            // This is how the agent is told to stop.
        } finally {
            threads.shutdownNow();
        }
    }

    @Override
    public void close() {
        try {
            Files.deleteIfExists(path);
            listener.close();
        } catch (IOException e) {
            // The next agent clears a dead socket away.
        }
    }

    private static void converse(SocketChannel connection, Function<ByteBuffer, byte[]> answerer) {
        try (DataInputStream in = new DataInputStream(Channels.newInputStream(connection))) {
            OutputStream out = Channels.newOutputStream(connection);
            for (int length = in.readInt(); length >= 0 && length <= MAX_MESSAGE_BYTES; length = in.readInt()) {
                byte[] request = new byte[length];
                in.readFully(request);
                out.write(SshAgent.strings(answerer.apply(ByteBuffer.wrap(request))));
            }
        } catch (IOException e) {
            // The peer hung up.
        }
    }

    private static boolean isDead(Path path) {
        try {
            if (((Integer) Files.getAttribute(path, "unix:mode", LinkOption.NOFOLLOW_LINKS) & FILE_TYPE) == SOCKET) {
                SocketChannel.open(UnixDomainSocketAddress.of(path)).close();
            }
            return false;
        } catch (IOException e) {
            return e instanceof ConnectException;
        }
    }
}
