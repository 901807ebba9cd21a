package dev.halfkey.cli.agent;

import dev.halfkey.ErrorCode;
import dev.halfkey.SigningException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.ThreadLocalRandom;

/** Makes the file of a Unix socket, for its owner alone. */
public final class SocketFiles {
    private static final int FILE_TYPE = 0xf000;
    private static final int SOCKET = 0xc000;

    /** The longest path that Java connects to on Linux. */
    private static final int MAX_PATH_BYTES = 106;

    /** Leaves room for the names under which {@link #bind} starts. */
    private static final int MAX_FOLDER_BYTES = MAX_PATH_BYTES - "/.123456/s".length();

    private SocketFiles() {}

    /** Refuses a path that holds anything but the socket of an agent that has died. */
    public static void checkFree(Path path, String option) {
        if (!path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT, "The agent's sockets need a Unix system. On Windows, run it under WSL.");
        }
        if (path.getParent() == null || !Files.isDirectory(path.getParent())) {
            throw new SigningException(
                    ErrorCode.BAD_INPUT, "There is no folder for the socket " + path + ". Create it first.");
        }
        if (length(path) > MAX_PATH_BYTES || length(path.getParent()) > MAX_FOLDER_BYTES) {
            // The socket could be renamed to a longer path, but then nothing could connect.
            throw new SigningException(
                    ErrorCode.BAD_INPUT,
                    "The path " + path + " is too long. A socket's may have " + MAX_PATH_BYTES + " bytes, and its"
                            + " folder's " + MAX_FOLDER_BYTES + ". Choose a shorter " + option + ".");
        }
        if (Files.exists(path, LinkOption.NOFOLLOW_LINKS) && !isDead(path)) {
            throw new SigningException(
                    ErrorCode.ALREADY_EXISTS, path + " is a file or a socket in use. Choose another " + option + ".");
        }
    }

    /** Tells whether any user could put a socket of their own at this path, while the agent is down. */
    public static boolean isInOpenFolder(Path path) throws IOException {
        return Files.getPosixFilePermissions(path.resolveSibling(".")).contains(PosixFilePermission.OTHERS_WRITE);
    }

    /** Whoever connects can sign, and the JDK binds under the umask. So the socket starts out in a private folder. */
    static ServerSocketChannel bind(Path path) throws IOException {
        // The name is short because a socket's path may have only about 100 bytes.
        Path folder = path.resolveSibling(
                "." + Integer.toString(ThreadLocalRandom.current().nextInt(1 << 30), 36));
        Files.createDirectory(
                folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        Path hidden = folder.resolve("s");
        ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            listener.bind(UnixDomainSocketAddress.of(hidden), Listener.MAX_CONNECTIONS);
            Files.setPosixFilePermissions(hidden, PosixFilePermissions.fromString("rw-------"));
            if (isDead(path)) {
                Files.delete(path);
            }
            Files.move(hidden, path);
            return listener;
        } catch (IOException e) {
            listener.close();
            throw e;
        } finally {
            Files.deleteIfExists(hidden);
            Files.delete(folder);
        }
    }

    private static int length(Path path) {
        return path.toString().getBytes(StandardCharsets.UTF_8).length;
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
